package io.tenon.connect.transforms;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.converters.JsonFormatConverter;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.ChainOptions;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.localstack.fixture.Data;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/** Configured plugins and records for them. JSON's quotes may be single. */
final class Transforms {
  private Transforms() {}

  static Map<String, String> options(String... settings) {
    Map<String, String> options = new HashMap<>();
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(parts -> options.put(parts[0], parts[1]));
    return options;
  }

  static <R extends ConnectRecord<R>> Select<R> select(String sql, String... settings) {
    Select<R> select = new Select<>();
    Map<String, String> options = options(settings);
    options.put("sql", sql);
    select.configure(options);
    return select;
  }

  static SinkRecord apply(String sql, SinkRecord record, String... settings) {
    return Transforms.<SinkRecord>select(sql, settings).apply(record);
  }

  static SinkRecord record(Object key, Object value) {
    return Data.record(
        "orders",
        3,
        42,
        key,
        value instanceof String json ? new SchemaAndValue(null, map(json)) : value);
  }

  /** Reads JSON by columns in ksqlDB's notation. */
  static Struct struct(String columns, String json) {
    return (Struct) read(Map.of("schema", columns), json);
  }

  /** Keeps the order of the keys, which Kafka's converter does not. */
  static Object map(String json) {
    return read(Map.of(), json);
  }

  private static Object read(Map<String, String> options, String json) {
    JsonFormatConverter converter = new JsonFormatConverter();
    converter.configure(options, false);
    return converter.toConnectData("t", bytes(json)).value();
  }

  static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  /** With times in ISO-8601. A Struct must also be valid. */
  static String json(Schema schema, Object value) {
    if (schema != null) {
      ConnectSchema.validateValue(schema, value);
    }
    return value == null ? "null" : Json.write(value, schema).replace('"', '\'');
  }

  static String value(ConnectRecord<?> record) {
    return json(record.valueSchema(), record.value());
  }

  /** As {@code key -> value}. */
  static String show(ConnectRecord<?> record) {
    return json(record.keySchema(), record.key()) + " -> " + value(record);
  }

  /** What a stage makes of the records: each result as {@link #show} has it, or its rejection. */
  static List<String> staged(Class<?> type, Map<String, String> options, SinkRecord... records) {
    Map<String, String> connector =
        new HashMap<>(Map.of("stages", "s", "stages.s.type", type.getName()));
    options.forEach((name, value) -> connector.put("stages.s." + name, value));
    return chained(connector, Destination.UNKNOWN, Transforms::show, records);
  }

  /** Runs the work as a sink's task runs its transforms. */
  static void within(ChainContext context, Runnable work) {
    context.bind();
    try {
      work.run();
    } finally {
      ChainContext.unbind();
    }
  }

  /**
   * What a connector's stages make of the records: each result as it is shown, or its rejection.
   */
  static List<String> chained(
      Map<String, String> connector,
      Destination destination,
      Function<SinkRecord, String> shown,
      SinkRecord... records) {
    List<String> seen = new ArrayList<>();
    ChainContext context = ChainOptions.context(connector, destination);
    try (StageChain<SinkRecord> chain =
        new StageChain<>(StageOptions.of(connector), context, new MetricGroup())) {
      chain.applyAll(
          List.of(records),
          new StageOutput<>() {
            @Override
            public void add(int index, SinkRecord result) {
              seen.add(shown.apply(result));
            }

            @Override
            public void reject(int index, BadRecordException cause) {
              seen.add("bad: " + cause.getMessage());
            }

            @Override
            public void flush() {}
          });
    }
    return seen;
  }
}
