# A small shop. `changes.py` edits this text, and `stack.py` writes `local.name` and the provider.

locals {
  tags    = { team = "shop" }
  subnets = ["us-east-1a", "us-east-1b", "us-east-1c"]
  site    = { "index.html" = "<h1>Shop</h1>", "app.3f9a1c.js" = "start(1)" }
}

# The network

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = local.tags
}

resource "aws_subnet" "private" {
  count             = length(local.subnets)
  vpc_id            = aws_vpc.main.id
  availability_zone = local.subnets[count.index]
  cidr_block        = "10.0.${count.index}.0/24"
  tags              = local.tags
}

resource "aws_route_table" "private" {
  vpc_id = aws_vpc.main.id
  tags   = local.tags
}

resource "aws_route_table_association" "private" {
  count          = length(local.subnets)
  subnet_id      = aws_subnet.private[count.index].id
  route_table_id = aws_route_table.private.id
}

resource "aws_security_group" "web" {
  name        = "web"
  description = "Web servers"
  vpc_id      = aws_vpc.main.id
}

resource "aws_security_group_rule" "https" {
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.1.0.0/16"]
}

# Names

resource "aws_route53_zone" "main" {
  name = "${local.name}.test"
}

resource "aws_route53_record" "www" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "www"
  type    = "A"
  ttl     = 300
  records = ["192.0.2.10"]
}

resource "aws_route53_record" "legacy" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "legacy"
  type    = "A"
  ttl     = 300
  records = ["192.0.2.99"]
}

# Permissions

resource "aws_iam_role" "worker" {
  name = "${local.name}-worker"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "lambda.amazonaws.com" }
    }]
  })
}

resource "aws_iam_policy" "worker" {
  name        = "${local.name}-worker"
  description = "Reads orders"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["dynamodb:GetItem"], Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "worker" {
  role       = aws_iam_role.worker.name
  policy_arn = aws_iam_policy.worker.arn
}

# The site

resource "aws_s3_bucket" "site" {
  bucket = "${local.name}-site"
}

resource "aws_s3_bucket_cors_configuration" "site" {
  bucket = aws_s3_bucket.site.id
  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["*"]
  }
}

resource "aws_s3_object" "site" {
  for_each = local.site
  bucket   = aws_s3_bucket.site.id
  key      = each.key
  content  = each.value
}

# Two functions: a pipeline builds one's zip, and the configuration packages the other's.
# The provider runs in a directory of its own, so it is given whole paths.

resource "aws_s3_bucket" "code" {
  bucket = "${local.name}-code"
}

resource "aws_s3_object" "api" {
  bucket = aws_s3_bucket.code.id
  key    = "api/1.0.0.zip"
  source = abspath("code.zip")
}

resource "aws_lambda_function" "api" {
  function_name = "${local.name}-api"
  role          = aws_iam_role.worker.arn
  runtime       = "python3.12"
  handler       = "index.handle"
  s3_bucket     = aws_s3_object.api.bucket
  s3_key        = aws_s3_object.api.key
}

locals {
  package = "builds/${sha1("packager 7")}"
}

resource "local_file" "package" {
  filename = "${local.package}.json"
  content  = jsonencode({ zip = "${local.package}.zip" })
}

resource "null_resource" "package" {
  triggers = { recipe = local_file.package.filename }
  provisioner "local-exec" {
    command = "cp code.zip ${local.package}.zip"
  }
}

resource "aws_s3_object" "worker" {
  bucket     = aws_s3_bucket.code.id
  key        = "${local.package}.zip"
  source     = abspath("${local.package}.zip")
  depends_on = [null_resource.package]
}

resource "aws_lambda_function" "worker" {
  function_name = "${local.name}-worker"
  role          = aws_iam_role.worker.arn
  runtime       = "python3.12"
  handler       = "index.handle"
  s3_bucket     = aws_s3_object.worker.bucket
  s3_key        = aws_s3_object.worker.key
}

# Data

resource "aws_dynamodb_table" "orders" {
  name         = "${local.name}-orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "order_id"
  attribute {
    name = "order_id"
    type = "S"
  }
}

resource "aws_cloudwatch_log_group" "app" {
  name              = "/${local.name}/app"
  retention_in_days = 30
}

resource "aws_sns_topic" "alerts" {
  name = "${local.name}-alerts"
}

resource "aws_cloudwatch_metric_alarm" "errors" {
  alarm_name          = "${local.name}-errors"
  namespace           = "AWS/Lambda"
  metric_name         = "Errors"
  statistic           = "Sum"
  period              = 60
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = 5
  alarm_actions       = [aws_sns_topic.alerts.arn]
}

# Settings

resource "aws_ssm_parameter" "log_level" {
  name  = "/${local.name}/log-level"
  type  = "String"
  value = "info"
}

resource "aws_ssm_parameter" "banner" {
  name  = "/${local.name}/banner"
  type  = "String"
  value = "Summer sale"
}

resource "aws_secretsmanager_secret" "token" {
  name = "${local.name}-token"
}

resource "aws_secretsmanager_secret_version" "token" {
  secret_id     = aws_secretsmanager_secret.token.id
  secret_string = "first-token"
}
