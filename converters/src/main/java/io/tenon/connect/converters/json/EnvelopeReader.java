package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.BoundedCache;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads Kafka's envelope. Its schema is often most of a message, so a message that begins with the
 * same bytes as the one before is parsed only from its payload on.
 */
final class EnvelopeReader {
  private final ReadPlans.Style style;
  private final BoundedCache<ByteBuffer, Plan> plans;
  private final MessageParser parser = new MessageParser();
  private byte[] lastHead = {};
  private @Nullable Plan lastPlan;

  private record Plan(@Nullable Schema schema, ValueReader reader) {}

  /** Where a member's value starts, and where the next token does. */
  private record Span(int from, int to) {}

  EnvelopeReader(ReadPlans.Style style, int cacheSize) {
    this.style = style;
    plans = new BoundedCache<>(cacheSize);
  }

  SchemaAndValue read(byte[] message, int from) {
    int payload = from + lastHead.length;
    int close = message.length - 1;
    if (lastPlan != null
        && payload < close
        && message[close] == '}'
        && message[payload] > ' '
        && Arrays.equals(message, from, payload, lastHead, 0, lastHead.length)) {
      return readPayload(lastPlan, message, payload, close);
    }
    Map<String, Span> spans = new HashMap<>();
    if (JsonText.read(JsonText.SCHEMAS, message, from, message.length, in -> scan(in, from, spans))
        == null) {
      return SchemaAndValue.NULL;
    }
    Span schema = spans.get("schema");
    Span value = spans.get("payload");
    if (schema == null || value == null) {
      throw notAnEnvelope();
    }
    byte[] notation = Arrays.copyOfRange(message, schema.from, end(message, schema));
    Plan plan = plans.get(ByteBuffer.wrap(notation), key -> plan(notation));
    if (schema.from < value.from) {
      lastHead = Arrays.copyOfRange(message, from, value.from);
      lastPlan = plan;
    }
    return readPayload(plan, message, value.from, end(message, value));
  }

  private SchemaAndValue readPayload(Plan plan, byte[] message, int from, int to) {
    return new SchemaAndValue(plan.schema, parser.read(message, from, to, plan.reader));
  }

  private Plan plan(byte[] notation) {
    Schema schema = EnvelopeSchemas.read(notation);
    return new Plan(schema, schema == null ? SchemalessReader::read : ReadPlans.top(schema, style));
  }

  private static @Nullable Object scan(JsonParser in, int base, Map<String, Span> spans)
      throws IOException {
    if (in.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    } else if (!in.isExpectedStartObjectToken() || offset(in) < 0) {
      throw notAnEnvelope();
    }
    in.nextToken();
    while (in.hasToken(JsonToken.FIELD_NAME)) {
      String name = in.currentName();
      if ((!name.equals("schema") && !name.equals("payload")) || spans.containsKey(name)) {
        throw notAnEnvelope();
      }
      in.nextToken();
      int start = base + offset(in);
      in.skipChildren().nextToken();
      spans.put(name, new Span(start, base + offset(in)));
    }
    return spans;
  }

  private static int offset(JsonParser in) {
    return (int) in.currentTokenLocation().getByteOffset();
  }

  /** Before the comma and the spaces that follow a value. */
  private static int end(byte[] message, Span span) {
    int end = span.to;
    while (message[end - 1] == ',' || Character.isWhitespace(message[end - 1])) {
      end--;
    }
    return end;
  }

  private static BadRecordException notAnEnvelope() {
    return new BadRecordException(
        "expected an object in UTF-8 of just \"schema\" and \"payload\"; for plain JSON, set"
            + " schemas.enable=false");
  }
}
