- id: auditor
  name: Byzantine Auditor
  description: Fails when a judge and what it checks share a model.
  entry: auditor audit
  language: python
  files: (^|/)auditor\.(ya?ml|json)$
  require_serial: true
