{apiVersion: v1, kind: Namespace, metadata: {name: default}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: redhat-ods-applications}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: vision}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: language}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: genomics}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: teaching}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: nvidia-gpu-operator}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: kueue-system}}
