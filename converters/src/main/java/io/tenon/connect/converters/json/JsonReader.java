package io.tenon.connect.converters.json;

import io.tenon.connect.converters.data.Fit;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads JSON messages by a declared schema, by their own, or with none. For one thread. */
final class JsonReader {
  private final @Nullable EnvelopeReader envelopes;
  private final @Nullable Schema schema;
  private final ValueReader reader;
  private final MessageParser parser = new MessageParser();

  JsonReader(JsonOptions options, @Nullable Schema declared, Fit.Rules rules, int cacheSize) {
    Schema content = options.content();
    envelopes =
        options.envelope() && content == null
            ? new EnvelopeReader(options.nulls(), cacheSize)
            : null;
    schema = content == null ? declared : content;
    if (content != null) {
      reader = ReadPlans.top(content, ReadPlans.Style.ofKafka(options.nulls()));
    } else if (declared != null) {
      boolean base64 = options.decimals() == JsonOptions.DecimalFormat.BASE64;
      reader =
          ReadPlans.top(
              declared,
              new ReadPlans.Style(
                  rules.scalars(), false, base64, rules.refusesUnknown(), options.nulls()));
    } else {
      reader = SchemalessReader::read;
    }
  }

  /** Reads the text that starts at {@code from}. */
  SchemaAndValue read(byte[] message, int from) {
    if (envelopes != null) {
      return envelopes.read(message, from);
    }
    Object value = parser.read(message, from, message.length, reader);
    return value == null ? SchemaAndValue.NULL : new SchemaAndValue(schema, value);
  }
}
