package io.tenon.connect.benchmarks.script.peer;

import java.io.IOException;
import java.util.Properties;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Runs jobs in the DSL of Kafka Streams, all with the same settings. */
public final class StreamsPeer {
  private StreamsPeer() {}

  /** The argument is the broker. */
  public static void main(String[] arguments) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> PeerJob.fail(cause));
    PeerJob.serve(arguments[0], StreamsPeer::start);
  }

  private static Runnable start(PeerJob job) {
    Properties settings = new Properties();
    settings.put("application.id", job.group());
    settings.put("bootstrap.servers", job.broker());
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("commit.interval.ms", 500);
    settings.put("topology.optimization", "all");
    settings.put("statestore.cache.max.bytes", 64L << 20);
    settings.put("consumer.max.poll.records", 10_000);
    settings.put("consumer.max.partition.fetch.bytes", 16 << 20);
    settings.put("buffered.records.per.partition", 100_000);
    settings.put("producer.batch.size", 256 << 10);
    StreamsBuilder builder = new StreamsBuilder();
    program(job.name()).accept(builder, job);
    KafkaStreams streams = new KafkaStreams(builder.build(settings), settings);
    streams.setStateListener(
        (state, former) -> {
          if (state == KafkaStreams.State.ERROR) {
            PeerJob.fail(new IllegalStateException(job.name() + " failed"));
          }
        });
    streams.start();
    return streams::close;
  }

  private static BiConsumer<StreamsBuilder, PeerJob> program(String name) {
    return switch (name) {
      case "aggregate" -> StreamsAggregates::overStream;
      case "retract" -> StreamsAggregates::overTable;
      case "hopping" -> StreamsAggregates::hopping;
      case "sessions" -> StreamsAggregates::sessions;
      case "table-join" -> StreamsJoins::table;
      case "global-table-join" -> StreamsJoins::globalTable;
      case "stream-join" -> StreamsJoins::streams;
      case "foreign-key" -> StreamsJoins::foreignKey;
      case "q3" -> StreamsNexmarkJoins::localOffers;
      case "q4" -> StreamsNexmarkJoins::winningPrices;
      case "q5" -> StreamsNexmarkAggregates::hottestAuctions;
      case "q7" -> StreamsNexmarkAggregates::highestBids;
      case "q8" -> StreamsNexmarkJoins::newSellers;
      case "q11" -> StreamsNexmarkAggregates::sessions;
      case "q17" -> StreamsNexmarkAggregates::statistics;
      default -> throw new IllegalArgumentException("There is no job named " + name);
    };
  }
}
