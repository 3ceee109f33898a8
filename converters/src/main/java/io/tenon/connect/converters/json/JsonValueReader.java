package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the value whose first token the parser is on, and leaves the parser on its last. */
@FunctionalInterface
interface JsonValueReader {
  @Nullable Object read(JsonParser in) throws IOException;
}
