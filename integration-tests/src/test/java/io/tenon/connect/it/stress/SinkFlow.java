package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A flow into the table {@code t}, which refuses a negative {@code n}. */
abstract class SinkFlow extends TopicFlow {
  static final String CHECK = "CONSTRAINT positive CHECK (n >= 0)";

  final FlowDatabase database;

  /** How many records were sent before the flow's topic was last recreated. */
  private volatile long inEarlierTopics;

  /** The offsets that aborted records and their markers have taken in the present topic. */
  private volatile long aborted;

  SinkFlow(CampaignServers servers, String name, FlowDatabase target, Guarantee guarantee) {
    super(
        servers,
        name,
        target.isClickHouse() ? "ClickHouseTableSinkConnector" : "JdbcTableSinkConnector");
    this.database = target;
    config.putAll(target.login());
    set(
        "topics=" + name,
        "table.name.format=t",
        // A consumer would bring a deleted topic back before the campaign does.
        "consumer.override.allow.auto.create.topics=false",
        "consumer.override.isolation.level=read_committed",
        "errors.tolerance=all",
        "errors.log.enable=true",
        "errors.deadletterqueue.context.headers.enable=true");
    if (!guarantee.isExact()) {
      set("delivery.guarantee=" + guarantee);
    }
  }

  /** Returns JSON that the converter, the coercion or the database rejects. */
  static String badJson(Random random) {
    return List.of("{'n':", "{'n':'many'}", "{'n':-1}").get(random.nextInt(3));
  }

  @Override
  final long progress() {
    return inEarlierTopics + servers.topics.committedBy(name) - aborted;
  }

  @Override
  final boolean isDone() {
    return progress() == sent();
  }

  /**
   * Adds partitions. Keys move to other partitions even if the connector has not yet written their
   * earlier records.
   */
  final void addPartitions(int count) {
    whileWriterIsPaused(
        () -> {
          servers.topics.growTo(name, partitions + count);
          // The delay models real producers, which learn of added partitions no sooner than the
          // sink.
          Await.pause(Duration.ofSeconds(2));
          partitions += count;
        });
  }

  /** The connector catches up first, because its unread records would be lost with the topic. */
  final void recreateTopic(Runnable awaitDone, int count) {
    whileWriterIsPaused(
        () -> {
          awaitDone.run();
          servers.topics.recreate(name, count);
          partitions = count;
          inEarlierTopics = sent();
          aborted = 0;
        });
  }

  /**
   * Aborts a transaction and then sends another record to the same partition, because a sink
   * commits no offset past the last record that it has read.
   */
  final void abortTransaction(Random random) {
    whileWriterIsPaused(
        () -> {
          try (KafkaProducer<String, String> producer = servers.topics.transaction()) {
            producer.send(new ProducerRecord<>(name, 0, "-1", "{\"account\":0,\"n\":1}"));
            producer.flush();
            producer.abortTransaction();
          }
          long marked = aborted + 2 + sent() - inEarlierTopics;
          Await.until("the marker", () -> servers.topics.size(name) == marked);
          aborted += 2;
          for (long before = sentToFirstPartition(); sentToFirstPartition() == before; ) {
            sendNext(random);
          }
        });
  }

  @Override
  void alter(int change) {
    database.alter("t", change);
  }
}
