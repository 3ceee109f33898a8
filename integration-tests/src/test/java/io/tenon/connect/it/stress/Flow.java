package io.tenon.connect.it.stress;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A connector, the numbered records that pass through it, and the model of its result. */
abstract class Flow {
  final CampaignServers servers;
  final String name;
  final Map<String, String> config = new HashMap<>();

  Flow(CampaignServers servers, String name, String connector) {
    this.servers = servers;
    this.name = name;
    set(
        "connector.class=" + connector,
        "key.converter=KafkaFormatConverter",
        "value.converter=JsonFormatConverter");
  }

  /**
   * Returns flows that cover every connector and every lookup. Their names start with the prefix.
   */
  static List<Flow> all(CampaignServers servers, String prefix, Guarantee guarantee) {
    FlowDatabase customers = ChangelogFlow.customers(servers, prefix + "_customers");
    List<Flow> flows =
        new ArrayList<>(
            List.of(
                new ChangelogFlow(servers, prefix + "_upserts", servers::onPostgres, guarantee)
                    .joinIn("stages", customers),
                new ChangelogFlow(servers, prefix + "_replaced", servers::onClickHouse, guarantee)
                    .joinIn("transforms", customers),
                new AvroInsertFlow(servers, prefix + "_inserts", servers::onMariaDb, guarantee),
                new AvroInsertFlow(servers, prefix + "_appended", servers::onClickHouse, guarantee),
                new StreamQueryFlow(servers, prefix + "_query", guarantee),
                new JdbcSourceFlow(
                    servers,
                    prefix + "_by_time",
                    servers::onPostgres,
                    "timestamp+incrementing",
                    guarantee),
                new JdbcSourceFlow(
                    servers,
                    prefix + "_by_number",
                    servers::onMariaDb,
                    "incrementing",
                    guarantee)));
    if (guarantee.isExact()) {
      flows.add(new SumFlow(servers, prefix + "_sums"));
      flows.add(new ScriptFlow(servers, prefix + "_script"));
    }
    return flows;
  }

  /**
   * Returns the actions that produce input. Each action is called repeatedly, on its own thread.
   */
  abstract List<Runnable> writers(Random random);

  /** Returns a number that rises while the connector works. */
  abstract long progress();

  /** Whether the connector is done with all its input. */
  abstract boolean isDone();

  abstract ResultDiff diff();

  /** Changes the table, or the schema, that the connector works with. */
  void alter(int change) {}

  /** Whether a zombie task, which has lost its partitions, could still corrupt the result. */
  boolean isUnfenced() {
    return false;
  }

  final void set(String... settings) {
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(parts -> config.put(parts[0], parts[1]));
  }
}
