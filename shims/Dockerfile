# From the root of a checkout, at the commit to pin:
#   docker build -f shims/Dockerfile --build-arg TERRAFORM_VERSION=1.5.7 -t tfshim .
FROM python:3.12-slim

ARG TERRAFORM_VERSION=1.5.7
ARG PREFIX=/opt/tfshim

# Terraform fetches modules with git.
RUN apt-get update && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md ${PREFIX}/source/
COPY shims ${PREFIX}/source/shims
COPY src ${PREFIX}/source/src

RUN python3 -m venv "$PREFIX/venv" \
    && "$PREFIX/venv/bin/pip" install --quiet "$PREFIX/source" \
    && TFSHIM_HOME="$PREFIX" "$PREFIX/venv/bin/tfshim" get "$TERRAFORM_VERSION" \
    && TFSHIM_HOME="$PREFIX" "$PREFIX/venv/bin/tfshim" install \
    && ln -s "$PREFIX/venv/bin/tfshim" "$PREFIX/bin/tfshim" \
    && chmod -R a+rX "$PREFIX"

ENV PATH=${PREFIX}/bin:${PREFIX}/versions/terraform/${TERRAFORM_VERSION}:${PATH}
CMD ["terraform", "version"]
