# From the root of a checkout, after `make dist` or with a released archive in dist/:
#   docker build -f shims/Dockerfile --build-arg TERRAFORM_VERSION=1.5.7 -t tfshim .
FROM debian:bookworm-slim AS base

# Terraform fetches modules with git.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/*

# A stage of its own keeps the packed archives out of the image.
FROM base AS unpacked
COPY dist/tfshim-*-linux-*.tar.gz /archives/
RUN tar -xzf /archives/tfshim-*-linux-"$(uname -m)".tar.gz -C /opt

FROM base
ARG TERRAFORM_VERSION=1.5.7
COPY --from=unpacked /opt/tfshim /opt/tfshim
ENV PATH=/opt/tfshim/bin:/opt/tfshim/versions/terraform/${TERRAFORM_VERSION}:${PATH}
RUN export TFSHIM_HOME=/opt/tfshim \
    && tfshim get "$TERRAFORM_VERSION" \
    && tfshim install \
    && tfshim doctor --ci \
    && rm -r /opt/tfshim/cache \
    && chmod -R a+rX /opt/tfshim/versions

CMD ["terraform", "version"]
