FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir '/source[serve]' \
    && useradd --uid 10001 --no-create-home tiltproof \
    && install -d -o tiltproof -m 700 /data
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["tiltproof", "serve", "--host", "0.0.0.0"]
CMD ["--profiles", "/profiles"]
