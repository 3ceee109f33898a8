package io.tenon.connect.it.campaign;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A connector, the numbered records that pass through it, and the model of its result. */
abstract class Flow {
  final Rig rig;
  final String name;
  final Map<String, String> config = new HashMap<>();

  Flow(Rig rig, String name, String connector) {
    this.rig = rig;
    this.name = name;
    set(
        "connector.class=" + connector,
        "key.converter=KafkaFormatConverter",
        "value.converter=JsonFormatConverter");
  }

  /** Every connector and every lookup, with names that start with the prefix. */
  static List<Flow> all(Rig rig, String prefix, Guarantee guarantee) {
    Target customers = ChangelogFlow.customers(rig, prefix + "_customers");
    List<Flow> flows =
        new ArrayList<>(
            List.of(
                new ChangelogFlow(rig, prefix + "_upserts", rig::onPostgres, guarantee)
                    .joinIn("stages", customers),
                new ChangelogFlow(rig, prefix + "_replaced", rig::onClickHouse, guarantee)
                    .joinIn("transforms", customers),
                new EventFlow(rig, prefix + "_inserts", rig::onMariaDb, guarantee),
                new EventFlow(rig, prefix + "_appended", rig::onClickHouse, guarantee),
                new QueryFlow(rig, prefix + "_query", guarantee),
                new TableFlow(
                    rig, prefix + "_by_time", rig::onPostgres, "timestamp+incrementing", guarantee),
                new TableFlow(
                    rig, prefix + "_by_number", rig::onMariaDb, "incrementing", guarantee)));
    if (guarantee.isExact()) {
      flows.add(new SumFlow(rig, prefix + "_sums"));
    }
    return flows;
  }

  /** Each makes a little more input, and is called over and over on a thread of its own. */
  abstract List<Runnable> writers(Random random);

  /** Rises as the connector works. */
  abstract long progress();

  /** Whether the connector is done with all its input. */
  abstract boolean isDone();

  abstract Verdict result();

  /** Changes the table, or the schema, that the connector works with. */
  void alter(int change) {}

  /** Whether a task that has lost its partitions could still do harm. */
  boolean isUnfenced() {
    return false;
  }

  final void set(String... settings) {
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(parts -> config.put(parts[0], parts[1]));
  }
}
