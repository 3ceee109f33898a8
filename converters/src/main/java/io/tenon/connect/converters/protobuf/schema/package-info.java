/** Parses {@code .proto} files, and maps Protobuf's types to Connect schemas and back. */
@NullMarked
package io.tenon.connect.converters.protobuf.schema;

import org.jspecify.annotations.NullMarked;
