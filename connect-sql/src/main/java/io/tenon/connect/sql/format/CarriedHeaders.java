package io.tenon.connect.sql.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** The headers that a stream's results keep of their source record, as a column of bytes. */
public final class CarriedHeaders {
  /** The header that names the run which wrote a record. */
  public static final String RUN = "__tenon.run";

  /** These describe the source record itself: its schemas, and the run that wrote it. */
  private static final Set<String> NOT_CARRIED =
      Set.of("__key_schema_id", "__value_schema_id", RUN);

  private CarriedHeaders() {}

  public static Headers decode(byte @Nullable [] column) {
    Headers headers = new RecordHeaders();
    if (column != null) {
      BinaryInput in = new BinaryInput(column);
      while (in.hasRemaining()) {
        headers.add(new String(in.readSized(), UTF_8), in.readByte() == 0 ? null : in.readSized());
      }
    }
    return headers;
  }

  static byte @Nullable [] encode(Headers headers) {
    BinaryOutput out = null;
    for (Header header : headers) {
      if (!NOT_CARRIED.contains(header.key())) {
        out = out == null ? new BinaryOutput() : out;
        byte[] value = header.value();
        out.writeSized(header.key().getBytes(UTF_8)).writeByte(value == null ? 0 : 1);
        if (value != null) {
          out.writeSized(value);
        }
      }
    }
    return out == null ? null : out.toByteArray();
  }
}
