package io.tenon.connect.sql.config;

import io.tenon.connect.core.config.UnsupportedOptions;
import java.util.List;
import java.util.Map;

/** The options of ksqlDB, of Kafka Streams and of Connect that SqlConnector refuses by name. */
public final class UnsupportedSqlOptions {
  private static final String EXACTLY_ONCE = "a script always runs exactly once";

  private UnsupportedSqlOptions() {}

  public static UnsupportedOptions rules() {
    UnsupportedOptions rules =
        new UnsupportedOptions()
            .refuse("ksql", "put the script in sql")
            .refuse("ksql.", "ksqlDB's settings are not read; see the connector's own options")
            .refuse("topics", "the script's statements name its topics")
            .refuse(
                "transforms", "no record passes through the worker; write the change in the script")
            .refuse("stages", "no record passes through stages; write the change in the script")
            .refuse("topic.creation.", "give the result WITH (PARTITIONS=..., REPLICAS=...)")
            .refuse("delivery.guarantee", EXACTLY_ONCE, "exactly_once")
            .accept("errors.deadletterqueue.context.headers.enable");
    for (String client : List.of("producer", "consumer", "admin")) {
      rules.refuse(
          client + ".override.", "the script has clients of its own; use kafka." + client + ".");
    }
    for (String prefix :
        List.of("kafka.", "kafka.consumer.", "kafka.main.consumer.", "kafka.producer.")) {
      rules
          .refuse(prefix + "auto.offset.reset", "give the source WITH (START_FROM=...)", "earliest")
          .refuse(prefix + "bootstrap.servers", "use bootstrap.servers")
          .refuse(prefix + "transactional.id", EXACTLY_ONCE)
          .refuse(prefix + "default.timestamp.extractor", "give the source WITH (TIMESTAMP=...)")
          .refuse(prefix + "group.instance.id", "a task has no fixed worker");
    }
    Map.of(
            "application.id", "it is made from the connector's name",
            "commit.interval.ms", "use emit.interval.ms",
            "num.stream.threads", "use tasks.max",
            "num.standby.replicas", "use standby.replicas",
            "state.dir", "use state.dir",
            "statestore.cache.max.bytes", "use state.memory.bytes",
            "rocksdb.config.setter", "use state.memory.bytes",
            "processing.exception.handler", "use errors.tolerance",
            "production.exception.handler", "use errors.tolerance",
            "default.production.exception.handler", "use errors.tolerance")
        .forEach((name, advice) -> rules.refuse(SqlOptions.CLIENT_PREFIX + name, advice));
    return rules.refuse("kafka.processing.guarantee", EXACTLY_ONCE, "exactly_once_v2");
  }
}
