package io.tenon.connect.converters.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.MessageBuffer;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Writes JSON messages, and reuses one generator for them. Not thread-safe. */
final class JsonWriter {
  private static final byte[] SCHEMALESS_HEAD = "{\"schema\":null,\"payload\":".getBytes(UTF_8);

  private final boolean envelope;
  private final JsonWritePlans plans;
  private final SchemaPlans<byte[]> heads = new SchemaPlans<>(this::head);
  private final MessageBuffer buffer = new MessageBuffer();
  private @Nullable JsonGenerator reusable;

  /**
   * With {@code registered}, maps are written in the form that the registered JSON Schema
   * describes.
   */
  JsonWriter(JsonOptions options, boolean registered) {
    envelope = options.envelope();
    plans = new JsonWritePlans(options, registered);
  }

  byte[] write(byte[] prefix, @Nullable Schema schema, Object value) {
    try {
      buffer.start(prefix);
      if (envelope) {
        buffer.write(schema == null ? SCHEMALESS_HEAD : heads.get(schema));
      }
      // A generator is reused only after a success, because a failure leaves it inside a value.
      JsonGenerator out = reusable == null ? JsonText.VALUES.createGenerator(buffer) : reusable;
      reusable = null;
      plans.of(schema).write(out, value);
      out.flush();
      reusable = out;
      if (envelope) {
        buffer.write('}');
      }
      return buffer.finish();
    } catch (StreamConstraintsException e) {
      throw DepthLimit.tooDeep("the value");
    } catch (IOException e) {
      throw new BadRecordException("the value cannot be written as JSON: " + e.getMessage());
    }
  }

  private byte[] head(Schema schema) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    text.writeBytes("{\"schema\":".getBytes(UTF_8));
    try (JsonGenerator out = JsonText.SCHEMAS.createGenerator(text)) {
      EnvelopeSchemas.write(out, schema, plans);
    } catch (IOException e) {
      throw new BadRecordException(
          "the schema refers to itself or is nested too deep for an envelope; set"
              + " schemas.enable=false");
    }
    text.writeBytes(",\"payload\":".getBytes(UTF_8));
    return text.toByteArray();
  }
}
