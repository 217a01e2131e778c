locals {
  overridden = "first ${path.module}"
}
