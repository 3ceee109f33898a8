package io.tenon.connect.it.replication;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One seed's run: a {@link RandomShop} changes and migrates its source while the worker is killed,
 * and then each {@link Replica} must equal the source. The worker also runs Debezium, which sends
 * again whatever it had not committed.
 */
final class ReplicationRun {
  private static final int STEPS_PER_ROUND = 500;
  private static final Duration PAUSE = Duration.ofMillis(8);
  private static final Duration STANDSTILL = Duration.ofSeconds(30);

  private final ConnectWorker worker;
  private final RandomShop shop;
  private final List<Replica> replicas;
  private final List<String> topics;
  private final Random random;

  /** The name of each table's topic is {@code topicPrefix} followed by the table's. */
  ReplicationRun(
      ConnectWorker worker,
      RandomShop shop,
      String topicPrefix,
      List<Replica> replicas,
      long seed) {
    this.worker = worker;
    this.shop = shop;
    this.replicas = replicas;
    random = new Random(seed);
    topics = ShopSchema.TABLES.stream().map(topicPrefix::concat).toList();
    // The changes of a table with no key have an order only if they are in one partition.
    topics.forEach(
        topic -> TOPICS.create(topic, topic.endsWith("visits") ? 1 : 1 + random.nextInt(3)));
  }

  /**
   * Runs the shop, and checks the replicas. A failure leaves the logs and the events in {@code
   * reports}.
   */
  void verify(Map<String, String> debezium, int kills, Path reports) throws IOException {
    try {
      worker.api().submit("debezium", debezium);
      replicas.forEach(replica -> worker.api().submit(replica.name(), replica.config()));
      Await.until("the snapshot", () -> topics.stream().allMatch(topic -> TOPICS.size(topic) > 0));
      change(kills);
      for (String topic : topics) {
        Await.until(
            "the last event of " + topic,
            () -> TOPICS.read(topic).stream().anyMatch(RandomShop::isLast));
      }
      assertThat(awaitReplicas()).isEmpty();
    } catch (RuntimeException | AssertionError e) {
      report(Files.createDirectories(reports));
      throw e;
    }
  }

  private void change(int kills) {
    List<Runnable> rare = new ArrayList<>();
    ShopSchema.MIGRATIONS.forEach(migration -> rare.add(() -> shop.migrate(migration)));
    for (int round = 0; round < kills; round += 2) {
      ShopSchema.TRUNCATED.forEach(table -> rare.add(() -> shop.truncate(table)));
    }
    int steps = (kills + 1) * STEPS_PER_ROUND;
    List<Runnable> actions = new ArrayList<>(Collections.nCopies(steps - rare.size(), shop::step));
    actions.addAll(rare);
    Collections.shuffle(actions, random);
    for (int round = 0; round <= kills; round++) {
      List<Runnable> own = actions.subList(round * STEPS_PER_ROUND, (round + 1) * STEPS_PER_ROUND);
      int backlog = STEPS_PER_ROUND / 4;
      own.subList(0, backlog).forEach(Runnable::run);
      shop.commitAll();
      restart();
      for (Runnable action : own.subList(backlog, STEPS_PER_ROUND)) {
        action.run();
        Await.pause(PAUSE);
      }
      if (round < kills) {
        worker.kill();
      }
    }
    shop.finish();
  }

  /** Starts the worker if it is down, and waits until Debezium and the sinks are at work. */
  private void restart() {
    if (worker.isRunning()) {
      Await.until(
          "the first commits",
          () ->
              replicas.stream()
                  .allMatch(
                      replica ->
                          TOPICS.committedBy(replica.name()) > 0 || failureOf(replica) != null));
      return;
    }
    long produced = produced();
    worker.start();
    Await.until("Debezium to go on", () -> produced() > produced);
  }

  /** Returns what is still wrong with each replica when it has failed, or stands still. */
  private Map<String, List<String>> awaitReplicas() {
    Map<String, List<String>> faults = new TreeMap<>();
    for (Replica replica : replicas) {
      List<String> found = faultsOf(replica);
      long changedAt = System.nanoTime();
      while (!found.isEmpty()
          && failureOf(replica) == null
          && System.nanoTime() - changedAt < STANDSTILL.toNanos()) {
        Await.pause(Duration.ofMillis(500));
        List<String> before = found;
        found = faultsOf(replica);
        changedAt = found.equals(before) ? changedAt : System.nanoTime();
      }
      if (!found.isEmpty()) {
        faults.put(replica.name(), faultsOf(replica));
      }
    }
    return faults;
  }

  private List<String> faultsOf(Replica replica) {
    worker.api().checkHealthy("debezium");
    String failure = failureOf(replica);
    if (failure != null) {
      return List.of(failure);
    }
    long lag = produced() - TOPICS.committed("connect-" + replica.name(), topics::contains);
    if (lag > 0) {
      return List.of(lag + " records are not committed");
    }
    return ShopSchema.TABLES.stream()
        .flatMap(
            table -> replica.differencesFrom(shop.source(), table, shop.columnsOf(table)).stream())
        .toList();
  }

  private @Nullable String failureOf(Replica replica) {
    return worker.api().failure(replica.name()).orElse(null);
  }

  private long produced() {
    return topics.stream().mapToLong(TOPICS::size).sum();
  }

  private void report(Path folder) throws IOException {
    Files.writeString(folder.resolve("worker.log"), worker.log());
    Files.write(folder.resolve("statements.log"), shop.history());
    for (String topic : topics) {
      Files.write(
          folder.resolve(topic + ".log"),
          TOPICS.read(topic).stream()
              .map(
                  each ->
                      each.partition()
                          + "@"
                          + each.offset()
                          + " "
                          + payloadOf(each.key())
                          + " "
                          + payloadOf(each.value()))
              .toList());
    }
  }

  private static String payloadOf(@Nullable String json) {
    return json == null
        ? "null"
        : RandomValues.abridged(
            json.substring(json.indexOf("\"payload\":") + 10, json.length() - 1));
  }
}
