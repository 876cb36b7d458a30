FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/auditor && /opt/auditor/bin/pip install --no-cache-dir '/source[oidc]'

FROM python:3.13-slim
# Reports fall back on these fonts for text that is not Latin.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-inter fonts-noto-cjk fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home auditor \
    && install -d -o auditor /data
COPY --from=build /opt/auditor /opt/auditor
ENV PATH=/opt/auditor/bin:$PATH AUDITOR_HOME=/data
USER auditor
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["auditor"]
CMD ["serve", "--host", "0.0.0.0"]
