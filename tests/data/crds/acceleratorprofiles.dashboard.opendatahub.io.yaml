apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: acceleratorprofiles.dashboard.opendatahub.io}
spec:
  group: dashboard.opendatahub.io
  scope: Namespaced
  names: {kind: AcceleratorProfile, plural: acceleratorprofiles}
  versions:
  - name: v1
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [displayName, enabled, identifier]
            properties:
              displayName: &text {type: string}
              description: *text
              identifier: *text
              enabled: {type: boolean}
              tolerations:
                type: array
                items:
                  type: object
                  required: [key]
                  properties:
                    {key: *text, operator: *text, value: *text, effect: *text, tolerationSeconds: {type: integer}}
  - name: v1alpha
    served: true
    storage: false
    schema: *schema
