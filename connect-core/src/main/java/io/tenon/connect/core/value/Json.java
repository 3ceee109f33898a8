package io.tenon.connect.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.JsonSyntax;
import io.tenon.connect.core.text.Whitespace;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Coerces values for JSON columns, and converts between nested values and JSON text. */
public final class Json {
  /** Gives a {@link String}. Text is taken to be JSON already, and the database checks it. */
  public static final ValueType TYPE =
      source -> {
        ConnectType logical = ConnectType.logicalOf(source);

        boolean textIsJson = logical == null || logical == ConnectType.JSON;
        return value ->
            Scalars.wellFormed(
                textIsJson && value instanceof String text ? text : write(value, source));
      };

  /**
   * The schema parameter of JSON text that a converter cut out of a larger JSON value. Inside JSON,
   * such text is written as the value that it was, and not as a string.
   */
  public static final String EMBEDDED = "io.tenon.connect.json.embedded";

  /** The deepest nesting of a value. */
  public static final int MAX_DEPTH = 100;

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final ObjectReader STRICT = MAPPER.readerFor(Object.class);
  private static final ObjectReader MESSAGES =
      STRICT.withFeatures(
          JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS,
          JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

  private Json() {}

  public static boolean isNested(@Nullable Object value) {
    return Rows.isRow(value) || value instanceof Collection;
  }

  public static boolean isEmbedded(@Nullable Schema schema) {
    return schema != null && WireValues.parameter(schema, EMBEDDED) != null;
  }

  /** Reads JSON text as maps, lists and exact numbers. */
  public static @Nullable Object read(String text) {
    return read(STRICT, text);
  }

  /**
   * Like {@link #read(String)}, for a whole message. It accepts what the JSON converter accepts: a
   * byte order mark, leading zeros, and NaN without quotes.
   */
  public static @Nullable Object readMessage(String text) {
    return read(MESSAGES, Whitespace.withoutByteOrderMark(text));
  }

  private static @Nullable Object read(ObjectReader reader, String text) {
    try {
      return reader.readValue(text);
    } catch (JsonProcessingException e) {
      byte[] bytes = text.getBytes(UTF_8);
      throw new BadRecordException(
          "the text is not valid JSON" + JsonSyntax.hint(bytes, 0, bytes.length));
    }
  }

  public static String write(Object value, @Nullable Schema schema) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = MAPPER.createGenerator(text)) {
      write(out, value, schema, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(
      JsonGenerator out, @Nullable Object raw, @Nullable Schema schema, int depth)
      throws IOException {
    if (depth > MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + MAX_DEPTH + " deep");
    }
    Object value = raw == null ? null : ConnectType.decoding(schema, plain -> plain).apply(raw);
    if (value instanceof Struct union && UnionValues.isOfJson(union.schema())) {
      writeBranch(out, union, depth);
    } else if (value instanceof String text && isEmbedded(schema)) {
      write(out, read(MESSAGES, text), null, depth);
    } else if (value instanceof Struct struct) {
      out.writeStartObject();
      for (Field field : struct.schema().fields()) {
        out.writeFieldName(field.name());
        write(out, Rows.get(struct, field), field.schema(), depth + 1);
      }
      out.writeEndObject();
    } else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Object key = entry.getKey();
        out.writeFieldName(key == null ? "null" : Scalars.toText(key, null));
        write(out, entry.getValue(), Rows.memberSchema(schema), depth + 1);
      }
      out.writeEndObject();
    } else if (value instanceof Collection<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(out, element, Rows.memberSchema(schema), depth + 1);
      }
      out.writeEndArray();
    } else {
      writeScalar(out, value);
    }
  }

  private static void writeBranch(JsonGenerator out, Struct union, int depth) throws IOException {
    Field branch = UnionValues.branchOf(union);
    if (branch == null) {
      out.writeNull();
    } else {
      write(out, union.get(branch), branch.schema(), depth + 1);
    }
  }

  private static void writeScalar(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else if (value instanceof BigDecimal
        || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
      out.writeNumber(Scalars.toText(value, null));
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      out.writeBinary(Scalars.toBytes(value));
    } else {
      out.writeString(Scalars.toText(value, null));
    }
  }
}
