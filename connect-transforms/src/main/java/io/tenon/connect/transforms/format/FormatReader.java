package io.tenon.connect.transforms.format;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads the keys or the values of a topic. The NONE format has one too, though no converter. */
@FunctionalInterface
public interface FormatReader {
  SchemaAndValue read(String topic, @Nullable Headers headers, byte @Nullable [] message);
}
