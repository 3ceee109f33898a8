package io.tenon.connect.it.stress;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A flow that reads a topic, some of whose records are bad. */
abstract class TopicFlow extends Flow {
  static final int PARTITIONS = 4;
  private static final int BAD_EVERY = 197;
  private static final String NUMBER = "number";

  private final Set<String> bad = new HashSet<>();
  private final AtomicInteger badToCome = new AtomicInteger();
  private volatile int sent;
  private volatile long sentToFirstPartition;

  /** How many partitions the topic has now. */
  volatile int partitions = PARTITIONS;

  TopicFlow(CampaignServers servers, String name, String connector) {
    super(servers, name, connector);
    servers.topics.create(name, PARTITIONS);
    servers.topics.create(deadLetterTopic(), 1);
    set("errors.deadletterqueue.topic.name=" + deadLetterTopic());
  }

  /** Sends one record, and puts it in the model. */
  abstract void sendGood(int number, Random random);

  abstract void sendBad(int number, Random random);

  @Override
  final List<Runnable> writers(Random random) {
    return List.of(
        () -> {
          synchronized (this) {
            for (int i = random.nextInt(40); i >= 0; i--) {
              sendNext(random);
            }
          }
        });
  }

  final synchronized void sendNext(Random random) {
    if (sent % BAD_EVERY == 0 || badToCome.getAndUpdate(count -> Math.max(0, count - 1)) > 0) {
      bad.add(Integer.toString(sent));
      sendBad(sent, random);
    } else {
      sendGood(sent, random);
    }
    sent++;
  }

  /** Flushes the records sent so far, and blocks the flow's writer while {@code work} runs. */
  final synchronized void whileWriterIsPaused(Runnable work) {
    servers.topics.flush();
    work.run();
  }

  final long sentToFirstPartition() {
    return sentToFirstPartition;
  }

  final void makeNextBad(int records) {
    badToCome.set(records);
  }

  final int sent() {
    return sent;
  }

  final ResultDiff deadLetterDiff() {
    return ResultDiff.of(
        bad,
        servers.topics.read(deadLetterTopic()).stream()
            .map(letter -> new String(letter.headers().lastHeader(NUMBER).value(), UTF_8))
            .toList());
  }

  /** Returns the header values of the dead letters, which include their error messages. */
  final Stream<String> errors() {
    return servers.topics.read(deadLetterTopic()).stream()
        .flatMap(letter -> Stream.of(letter.headers().toArray()))
        .filter(header -> header.value() != null)
        .map(header -> new String(header.value(), UTF_8));
  }

  /** The JSON may use single quotes. */
  final void sendJson(int number, int key, String json) {
    send(number, key, json == null ? null : json.replace('\'', '"').getBytes(UTF_8));
  }

  final void send(int number, int key, byte[] value) {
    sentToFirstPartition += key % partitions == 0 ? 1 : 0;
    servers.topics.sendBytes(
        new ProducerRecord<>(
            name,
            key % partitions,
            Integer.toString(key).getBytes(UTF_8),
            value,
            new RecordHeaders().add(NUMBER, Integer.toString(number).getBytes(UTF_8))));
  }

  private String deadLetterTopic() {
    return name + "_dead";
  }
}
