# `make generate` turns the .proto files under real into Go, beside them.
version: v2
inputs:
  - directory: .
plugins:
  - local: protoc-gen-go
    out: .
    opt: paths=source_relative
  - local: protoc-gen-go-vtproto
    out: .
    opt: [paths=source_relative, features=marshal+unmarshal+size]
