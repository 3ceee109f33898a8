package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/** Writes one value. */
@FunctionalInterface
interface JsonValueWriter {
  void write(JsonGenerator out, Object value) throws IOException;
}
