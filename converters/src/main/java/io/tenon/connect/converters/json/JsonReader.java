package io.tenon.connect.converters.json;

import io.tenon.connect.converters.data.Budget;
import io.tenon.connect.converters.data.Fit;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Reads JSON messages by a declared schema, by their own, or with none. For one thread. */
final class JsonReader {
  private final @Nullable EnvelopeReader envelopes;
  private final @Nullable Schema schema;
  private final ValueReader reader;
  private final Budget budget = new Budget();
  private final MessageParser parser = new MessageParser();

  JsonReader(JsonOptions options, @Nullable Schema declared, Fit.Rules rules, int cacheSize) {
    Schema content = options.content();
    ReadPlans.Style kafkas =
        ReadPlans.Style.ofKafka(rules.refusesUnknown(), options.nulls(), budget);
    envelopes =
        options.envelope() && content == null ? new EnvelopeReader(kafkas, cacheSize) : null;
    schema = content == null ? declared : content;
    if (content != null) {
      reader = ReadPlans.top(content, kafkas);
    } else if (declared != null) {
      boolean base64 = options.decimals() == JsonOptions.DecimalFormat.BASE64;
      reader =
          ReadPlans.top(
              declared,
              new ReadPlans.Style(
                  rules.scalars(), false, base64, rules.refusesUnknown(), options.nulls(), budget));
    } else {
      reader = SchemalessReader::read;
    }
  }

  /** Reads the text that starts at {@code from}. */
  SchemaAndValue read(byte[] message, int from) {
    budget.start(message.length);
    if (envelopes != null) {
      return envelopes.read(message, from);
    }
    Object value = parser.read(message, from, message.length, reader);
    return value == null ? SchemaAndValue.NULL : new SchemaAndValue(schema, value);
  }
}
