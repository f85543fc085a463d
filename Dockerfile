# One image for the web server, the workers, the scheduler and nginx. They run as one user, since nginx
# sends files that are private to their owner.
FROM python:3.11-slim-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends curl libgl1 libglib2.0-0 libusb-1.0-0 nginx \
 && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /tmp/
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt

COPY . /tmp/source
RUN pip install --no-cache-dir --constraint /tmp/requirements.txt "/tmp/source[realsense]" \
 && rm -r /tmp/source
COPY --chown=10001:10001 deploy/ /etc/facegold/

# A new volume takes its owner, its mode and its first content from these folders.
RUN groupadd --gid 10001 facegold \
 && useradd --uid 10001 --gid 10001 --create-home facegold \
 && install -d -o facegold -g facegold -m 700 /srv/facegold \
      /srv/facegold/data /srv/facegold/models /srv/facegold/secrets /srv/facegold/tls /srv/facegold/socket
USER 10001:10001
WORKDIR /srv/facegold
ENV FACEGOLD_DATA=/srv/facegold/data FACEGOLD_MODELS=/srv/facegold/models PYTHONUNBUFFERED=1

# The weights go into the image, so that it runs where there is no internet. It can do without FAN's.
RUN facegold models fetch mesh && (facegold models fetch fan || true)

CMD ["facegold", "--help"]
