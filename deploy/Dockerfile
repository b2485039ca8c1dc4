FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source && useradd --create-home mailfilter
USER mailfilter
ENTRYPOINT ["mailfilter"]
CMD ["serve", "--host", "0.0.0.0"]
