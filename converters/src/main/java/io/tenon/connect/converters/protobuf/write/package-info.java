/** Encodes Connect data straight into Protobuf messages, by a plan for each schema. */
@NullMarked
package io.tenon.connect.converters.protobuf.write;

import org.jspecify.annotations.NullMarked;
