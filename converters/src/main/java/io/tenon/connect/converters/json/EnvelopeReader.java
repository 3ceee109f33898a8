package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads Kafka's envelope of {@code schema} and {@code payload}. The schema is often most of a
 * message. So if a message starts with the same bytes as the previous one, only its payload is
 * parsed.
 */
final class EnvelopeReader {
  private static final byte[] SCHEMA_NAME = WireValues.utf8(Names.quote(KafkaEnvelope.SCHEMA));
  private static final byte[] PAYLOAD_NAME = WireValues.utf8(Names.quote(KafkaEnvelope.PAYLOAD));

  private final boolean required;
  private final JsonReadPlans.Settings settings;
  private final Cache<ByteBuffer, Optional<Plan>> plans;
  private final MessageParser parser = new MessageParser();
  private byte[] lastHead = {};
  private @Nullable Plan lastPlan;

  private record Plan(@Nullable Schema schema, JsonValueReader reader) {}

  /** The offsets of a member's value and of the token that follows the value. */
  private record Span(int from, int to) {}

  /** Unless the envelope is required, plain JSON may come in its place. */
  EnvelopeReader(boolean required, JsonReadPlans.Settings settings, int cacheSize) {
    this.required = required;
    this.settings = settings;
    plans = Caches.bounded(cacheSize);
  }

  /**
   * Returns the payload. If the envelope is not required, returns null unless the message is an
   * object with exactly a Connect schema and a payload.
   */
  @Nullable SchemaAndValue read(byte[] message, int from) {
    if (!required && !startsWithEitherName(message, from)) {
      return null;
    }
    SchemaAndValue payload = readByLastPlan(message, from);
    if (payload != null) {
      return payload;
    }
    Map<String, Span> spans;
    try {
      spans = spans(message, from);
    } catch (BadRecordException e) {
      if (required) {
        throw e;
      }
      return null;
    }
    payload = spans == null ? SchemaAndValue.NULL : read(message, from, spans);
    if (payload == null && required) {
      throw notAnEnvelope();
    }
    return payload;
  }

  /**
   * Returns null unless the message has the previous message's prefix, followed by a valid payload.
   */
  private @Nullable SchemaAndValue readByLastPlan(byte[] message, int from) {
    int payload = from + lastHead.length;
    int close = message.length - 1;
    boolean alike =
        payload < close
            && message[close] == '}'
            && message[payload] > ' '
            && Arrays.equals(message, from, payload, lastHead, 0, lastHead.length);
    try {
      return lastPlan != null && alike ? readPayload(lastPlan, message, payload, close) : null;
    } catch (BadRecordException e) {
      // Further members may follow the payload, which only a scan of the whole message can tell.
      return null;
    }
  }

  /** Returns null if a member is missing, or if {@code schema} is not a Connect schema. */
  private @Nullable SchemaAndValue read(byte[] message, int from, Map<String, Span> spans) {
    Span schema = spans.get(KafkaEnvelope.SCHEMA);
    Span value = spans.get(KafkaEnvelope.PAYLOAD);
    if (schema == null || value == null) {
      return null;
    }
    byte[] notation = Arrays.copyOfRange(message, schema.from, end(message, schema));
    Plan plan = plans.get(ByteBuffer.wrap(notation), key -> plan(notation)).orElse(null);
    if (plan == null) {
      return null;
    } else if (schema.from < value.from) {
      lastHead = Arrays.copyOfRange(message, from, value.from);
      lastPlan = plan;
    }
    return readPayload(plan, message, value.from, end(message, value));
  }

  private SchemaAndValue readPayload(Plan plan, byte[] message, int from, int to) {
    return new SchemaAndValue(plan.schema, parser.read(message, from, to, plan.reader));
  }

  private Optional<Plan> plan(byte[] notation) {
    if (!required
        && !KafkaEnvelope.isSchema(
            JsonText.read(
                JsonText.SCHEMAS, notation, 0, notation.length, SchemalessReader::read))) {
      return Optional.empty();
    }
    Schema schema = EnvelopeSchemas.read(notation);
    return Optional.of(
        new Plan(
            schema,
            schema == null ? SchemalessReader::read : JsonReadPlans.forMessage(schema, settings)));
  }

  /** Returns the span of each member, or null if the message is the JSON text {@code null}. */
  private static @Nullable Map<String, Span> spans(byte[] message, int from) {
    Map<String, Span> spans = new HashMap<>();
    return JsonText.read(
                JsonText.SCHEMAS, message, from, message.length, in -> scan(in, from, spans))
            == null
        ? null
        : spans;
  }

  /** Looks only at the first name, so that plain JSON is not parsed twice. */
  private static boolean startsWithEitherName(byte[] message, int from) {
    int quote = from;
    while (quote < message.length && message[quote] != '"') {
      quote++;
    }
    return startsWith(message, quote, SCHEMA_NAME) || startsWith(message, quote, PAYLOAD_NAME);
  }

  private static boolean startsWith(byte[] message, int from, byte[] prefix) {
    return message.length - from >= prefix.length
        && Arrays.equals(message, from, from + prefix.length, prefix, 0, prefix.length);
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

  /** Returns the end of a value, without the comma and the spaces that follow it. */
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
