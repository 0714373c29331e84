FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends fontconfig fonts-liberation \
        fonts-noto-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home scriptloom \
    && install -d -o scriptloom /data
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source

USER scriptloom
# The encoder, the parser and WordNet are fetched on first need and kept with the project.
ENV SCRIPTLOOM_HOME=/data/project XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["scriptloom"]
CMD ["serve", "--host", "0.0.0.0"]
