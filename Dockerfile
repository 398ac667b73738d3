# The server, from the slim install. docs/installing.md says how to build and run it.
FROM python:3.11-slim

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/requirements.lock /source/slim \
    && useradd --uid 1000 --create-home dragoman \
    && install --directory --owner dragoman /cache

USER 1000
ENV DRAGOMAN_CACHE=/cache
VOLUME /cache
EXPOSE 5000
ENTRYPOINT ["dragoman"]
CMD ["serve", "--host", "0.0.0.0"]
