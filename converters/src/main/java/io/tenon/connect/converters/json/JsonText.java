package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.JsonSyntax;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import java.io.IOException;
import java.io.StringWriter;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Parses a message with Jackson within the size limits, and adds the location to each error. */
final class JsonText {
  private static final int MAX_TEXT_LENGTH = 100_000_000;
  private static final int MAX_NAME_LENGTH = 50_000;

  static final JsonFactory VALUES = factory(Json.MAX_DEPTH);

  /**
   * Allows twice the depth, because a schema's notation nests two levels for each level of a value.
   */
  static final JsonFactory SCHEMAS = factory(2 * Json.MAX_DEPTH + 3);

  private JsonText() {}

  /** Reads the one value of a text. */
  static @Nullable Object read(
      JsonFactory factory, byte[] bytes, int from, int to, JsonValueReader reader) {
    try (JsonParser in = factory.createParser(bytes, from, to - from)) {
      try {
        if (in.nextToken() == null) {
          throw new BadRecordException(
              "the message is blank, which is neither JSON nor a tombstone");
        }
        Object value = reader.read(in);
        if (in.nextToken() != null) {
          throw new BadRecordException("there is more text after the JSON value");
        }
        return value;
      } catch (BadRecordException e) {
        throw ValuePaths.under(path(in), e);
      } catch (StreamConstraintsException e) {
        throw pastLimit(in);
      } catch (JsonProcessingException e) {
        throw ValuePaths.under(path(in), invalid(in, bytes, from, to));
      }
    } catch (IOException e) {
      throw new BadRecordException("the bytes are not JSON text in UTF-8");
    }
  }

  /** Returns the error for the parser's current token. */
  static BadRecordException expected(String wanted, JsonParser in) {
    String found =
        switch (in.currentToken()) {
          case START_OBJECT -> "an object";
          case START_ARRAY -> "an array";
          case VALUE_STRING -> "text";
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "a number";
          case VALUE_TRUE, VALUE_FALSE -> "a boolean";
          case VALUE_NULL -> "null";
          default -> "its end";
        };
    return new BadRecordException("expected " + wanted + ", found " + found);
  }

  /**
   * Returns the parser's current value as compact JSON, with each number exactly as it was written.
   */
  static String compact(JsonParser in) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = VALUES.createGenerator(text)) {
      do {
        if (in.currentToken().isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      } while (!out.getOutputContext().inRoot() && in.nextToken() != null);
    }
    return text.toString();
  }

  /** Builds a message of its own, because Jackson's message would reveal the record's text. */
  private static BadRecordException invalid(JsonParser in, byte[] bytes, int from, int to) {
    long offset = in.currentLocation().getByteOffset();
    String hint = JsonSyntax.hint(bytes, from, to);
    return new BadRecordException(
        hint.isEmpty() && offset >= to - from && !in.getParsingContext().inRoot()
            ? "the JSON text ends too early"
            : "the text is not valid JSON in UTF-8, near byte " + offset + hint);
  }

  private static BadRecordException pastLimit(JsonParser in) {
    return in.getParsingContext().getNestingDepth()
            > in.streamReadConstraints().getMaxNestingDepth()
        ? DepthLimit.tooDeep("the value")
        : ValuePaths.under(
            path(in),
            new BadRecordException(
                ("a number may have " + Numbers.MAX_DIGITS + " digits, a name " + MAX_NAME_LENGTH)
                    + (" characters, and a text " + MAX_TEXT_LENGTH)));
  }

  private static String path(JsonParser in) {
    StringBuilder steps = new StringBuilder();
    for (JsonStreamContext at = in.getParsingContext(); at != null; at = at.getParent()) {
      if (at.inObject() && at.hasCurrentName()) {
        steps.insert(0, ValuePaths.field(at.getCurrentName()));
      } else if (at.inArray() && at.hasCurrentIndex()) {
        steps.insert(0, "[" + at.getCurrentIndex() + "]");
      }
    }
    return steps.toString();
  }

  /** Kafka's converter takes leading zeros, and Python writes NaN with no quotes. */
  private static JsonFactory factory(int depth) {
    return new JsonFactoryBuilder()
        .enable(JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS)
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
        .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .rootValueSeparator((String) null)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(depth)
                .maxNumberLength(Numbers.MAX_DIGITS)
                .maxNameLength(MAX_NAME_LENGTH)
                .maxStringLength(MAX_TEXT_LENGTH)
                .build())
        .streamWriteConstraints(StreamWriteConstraints.builder().maxNestingDepth(depth).build())
        .build();
  }

  static SerializedString[] names(Schema struct) {
    return struct.fields().stream()
        .map(field -> new SerializedString(field.name()))
        .toArray(SerializedString[]::new);
  }
}
