resource_manager:
  default_compute_resource_pool: compute-pool
resource_pools:
- pool_name: compute-pool
  provider:
    type: gcp
    max_instances: 2
