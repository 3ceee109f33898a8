package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.kafka.KafkaBroker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Copies change events from topic to topic, joined to a growing table. Each event gives two
 * results.
 */
final class StreamQueryFlow extends TopicFlow {
  private static final int ORDERS_OF_A_CUSTOMER = 300;

  private final List<String> model = new ArrayList<>();
  private final String output = name + "_out";
  private final String table = name + "_table";
  private int customers;

  StreamQueryFlow(CampaignServers servers, String name, Guarantee guarantee) {
    super(servers, name, "StreamQueryConnector");
    servers.topics.create(output, PARTITIONS);
    servers.topics.createTable(table, 1, Map.of());
    set(
        "source.bootstrap.servers=" + servers.broker.saslAddress(),
        "source.topics=" + name,
        "topic=" + output,
        "exactly.once.support=" + (guarantee.isExact() ? "required" : "requested"),
        "stages=row,join,both",
        "stages.row.type=ToUpsert",
        "stages.join.type=TopicLookup",
        "stages.join.topic=" + table,
        "stages.join.bootstrap.servers=" + servers.broker.saslAddress(),
        "stages.join.on=customer_id=key",
        "stages.join.lookup.miss.retry.timeout.ms=300000",
        "stages.join.store=" + (guarantee.isExact() ? "rocksdb" : "memory"),
        "stages.both.type=Select",
        "stages.both.sql=SELECT name, EXPLODE(ARRAY[2 * n, 2 * n + 1]) AS n");
    if (guarantee.isExact()) {
      set("stages.join.store.dir=" + servers.stack.scratch());
    }
    servers
        .broker
        .login(KafkaBroker.PASSWORD)
        .forEach(
            (option, value) ->
                set(
                    "source.consumer." + option + "=" + value,
                    "stages.join.consumer." + option + "=" + value));
  }

  @Override
  void sendGood(int number, Random random) {
    int customer = number / ORDERS_OF_A_CUSTOMER;
    for (; customers <= customer; customers++) {
      servers.topics.send(table, Integer.toString(customers), "{\"name\":\"c" + customers + "\"}");
    }
    for (int n = 2 * number; n <= 2 * number + 1; n++) {
      model.add(number % PARTITIONS + " {\"name\":\"c" + customer + "\",\"n\":" + n + "}");
    }
    sendJson(number, number, event(number, customer));
  }

  @Override
  void sendBad(int number, Random random) {
    sendJson(number, number, random.nextBoolean() ? "{" : event("'many'", 0));
  }

  private static String event(Object n, int customer) {
    return "{'op':'c','source':{},'after':{'n':" + n + ",'customer_id':" + customer + "}}";
  }

  @Override
  long progress() {
    return servers.topics.size(output);
  }

  @Override
  boolean isDone() {
    return diff().lost().isEmpty() && deadLetterDiff().lost().isEmpty();
  }

  /**
   * Also checks order: a result that is not a duplicate must come after all earlier results of its
   * partition.
   */
  @Override
  ResultDiff diff() {
    Set<String> seen = new HashSet<>();
    int[] last = new int[PARTITIONS];
    List<String> arrived = new ArrayList<>();
    for (ConsumerRecord<String, String> record : servers.topics.read(output)) {
      int n = Integer.parseInt(record.value().replaceAll(".*:|}", ""));
      boolean late = seen.add(record.value()) && n < last[record.partition()];
      last[record.partition()] = Math.max(n, last[record.partition()]);
      arrived.add(record.partition() + " " + record.value() + (late ? " out of order" : ""));
    }
    return ResultDiff.of(model, arrived);
  }
}
