package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value. The parser is on the value's first token before the call, and on its last token
 * afterwards.
 */
@FunctionalInterface
interface JsonValueReader {
  @Nullable Object read(JsonParser in) throws IOException;
}
