package io.tenon.connect.converters.avro.read;

import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decodes one value. */
@FunctionalInterface
interface AvroValueReader {
  @Nullable Object read(AvroInput in) throws IOException;

  /**
   * Returns a reader that always fails, for a mismatch of schemas that matters only if a message
   * reaches it.
   */
  static AvroValueReader refusing(String problem) {
    return in -> {
      throw new BadRecordException(problem);
    };
  }
}
