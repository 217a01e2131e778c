locals {
  overridden = "last ${path.module}"
}
