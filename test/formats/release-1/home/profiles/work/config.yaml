model:
  default: work-model
