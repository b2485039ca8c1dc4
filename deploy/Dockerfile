FROM python:3.11-slim
COPY requirements.lock /source/
RUN pip install --no-cache-dir --requirement /source/requirements.lock
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -r /source && useradd --create-home mailfilter
USER mailfilter
# The database and the secret key. Made first, so that a new volume belongs to the user.
RUN mkdir -p -m 700 /home/mailfilter/.local/share/mailfilter
VOLUME /home/mailfilter/.local/share/mailfilter
ENTRYPOINT ["mailfilter"]
CMD ["serve", "--host", "0.0.0.0"]
