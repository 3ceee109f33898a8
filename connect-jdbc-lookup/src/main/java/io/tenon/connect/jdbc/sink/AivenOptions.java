package io.tenon.connect.jdbc.sink;

import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.jdbc.connection.ConfluentConnectionOptions;
import java.util.HashMap;
import java.util.Map;

/** The options in which Aiven's sink differs from Confluent's. */
final class AivenOptions {
  static final UnsupportedOptions REFUSALS =
      new UnsupportedOptions()
          .refuse("table.name.normalize", "use " + SinkOptions.TABLE_MAPPING, "false")
          .refuseUnless(
              "sql.quote.identifiers",
              ConfluentConnectionOptions.QUOTING_ADVICE,
              ConfluentConnectionOptions::agreesWithQuoting);

  private AivenOptions() {}

  /**
   * Aiven's {@code insert.mode=multi} asks for many rows in each statement. Inserts here are always
   * batched, so it becomes {@code insert}.
   */
  static Map<String, String> translate(Map<String, String> options) {
    Map<String, String> translated = new HashMap<>(options);
    if (OptionValues.is(options, SinkOptions.INSERT_MODE, "multi")) {
      translated.put(SinkOptions.INSERT_MODE, "insert");
    }
    return translated;
  }
}
