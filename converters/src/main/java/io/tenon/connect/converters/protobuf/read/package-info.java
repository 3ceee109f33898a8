/** Decodes Protobuf messages straight into Connect data, by a plan for each message type. */
@NullMarked
package io.tenon.connect.converters.protobuf.read;

import org.jspecify.annotations.NullMarked;
