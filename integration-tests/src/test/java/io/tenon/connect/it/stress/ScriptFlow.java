package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.kafka.KafkaBroker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A script that reads one topic both as a stream and as a table. A record that is lost or counted
 * twice makes a total wrong for good, and so does a retraction of the wrong row.
 */
final class ScriptFlow extends TopicFlow {
  private static final int KEYS = 400;
  private static final int GROUPS = 7;

  private final Map<Integer, long[]> countsAndSums = new TreeMap<>();
  private final Map<Integer, Row> rows = new HashMap<>();

  private record Row(int group, int number) {}

  ScriptFlow(CampaignServers servers, String name) {
    super(servers, name, "SqlConnector");
    Stream.of("_sums", "_current")
        .forEach(result -> servers.topics.createTable(name + result, PARTITIONS, Map.of()));
    set(
        "bootstrap.servers=" + servers.broker.saslAddress(),
        "errors.tolerance=all",
        "state.dir=" + servers.stack.scratch(),
        // The campaign's workers are as quick to give up on a member.
        "kafka.session.timeout.ms=4000",
        "kafka.transaction.timeout.ms=5000",
        "sql="
            + """
            CREATE STREAM events (g INT, n BIGINT) WITH (KAFKA_TOPIC='$', VALUE_FORMAT='JSON');
            CREATE TABLE latest (id STRING PRIMARY KEY, g INT, n BIGINT) WITH (KAFKA_TOPIC='$', VALUE_FORMAT='JSON');
            CREATE TABLE $_sums WITH (FORMAT='JSON') AS SELECT g, COUNT(*) AS c, SUM(n) AS s FROM events GROUP BY g;
            CREATE TABLE $_current WITH (FORMAT='JSON') AS SELECT g, COUNT(DISTINCT n) AS c, SUM(n) AS s, MIN(n) AS m FROM latest GROUP BY g;
            """
                .replace("$", name));
    servers
        .broker
        .login(KafkaBroker.PASSWORD)
        .forEach((option, value) -> set("kafka." + option + "=" + value));
  }

  @Override
  void sendGood(int number, Random random) {
    int key = random.nextInt(KEYS);
    if (random.nextInt(10) == 0) {
      rows.remove(key);
      sendJson(number, key, null);
      return;
    }
    int group = random.nextInt(GROUPS);
    rows.put(key, new Row(group, number));
    long[] totals = countsAndSums.computeIfAbsent(group, first -> new long[2]);
    totals[0]++;
    totals[1] += number;
    sendJson(number, key, "{'g':" + group + ",'n':" + number + "}");
  }

  @Override
  void sendBad(int number, Random random) {
    sendJson(number, random.nextInt(KEYS), "{'g':1,'n':'many'}");
  }

  @Override
  long progress() {
    return servers.topics.size(name + "_sums");
  }

  @Override
  boolean isDone() {
    return diff().lost().isEmpty() && deadLetterDiff().lost().isEmpty();
  }

  /** A dead letter is in the script's transaction, so a second copy of one is wrong too. */
  @Override
  ResultDiff diff() {
    List<String> model = new ArrayList<>();
    countsAndSums.forEach(
        (group, totals) ->
            model.add("_sums %d {\"c\":%d,\"s\":%d}".formatted(group, totals[0], totals[1])));
    rows.values().stream()
        .collect(Collectors.groupingBy(Row::group, Collectors.summarizingLong(Row::number)))
        .forEach(
            (group, numbers) ->
                model.add(
                    "_current %d {\"c\":%d,\"s\":%d,\"m\":%d}"
                        .formatted(group, numbers.getCount(), numbers.getSum(), numbers.getMin())));
    Map<String, String> last = new HashMap<>();
    for (String result : List.of("_sums", "_current")) {
      servers
          .topics
          .read(name + result)
          .forEach(
              record -> last.compute(result + " " + record.key(), (key, former) -> record.value()));
    }
    List<String> arrived = new ArrayList<>(deadLetterDiff().duplicates());
    last.forEach((key, value) -> arrived.add(key + " " + value));
    return ResultDiff.of(model, arrived);
  }
}
