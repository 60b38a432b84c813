FROM golang:1.26.8 AS build
ENV CGO_ENABLED=0
COPY . /src
RUN ["go", "build", "-C", "/src", "-ldflags=-s", "-o", "/out/", "./cmd/coalswarm", "./scripts/as-owner"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /bin/
USER 65532:65532
ENTRYPOINT ["/bin/coalswarm"]
