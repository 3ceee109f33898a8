package io.tenon.connect.benchmarks.script.nexmark;

import io.tenon.connect.benchmarks.script.EventTime;
import io.tenon.connect.benchmarks.script.ExpectedRows;
import io.tenon.connect.benchmarks.script.ModelledWorkload;
import io.tenon.connect.benchmarks.script.Peer;
import io.tenon.connect.benchmarks.script.SourceTopics;
import java.util.List;
import java.util.stream.Stream;

/** One query, with the topics that it reads. Persons and auctions are keyed by id, and bids not. */
public final class NexmarkWorkload extends ModelledWorkload {
  private final NexmarkQuery query;
  private final NexmarkEvents events;

  public NexmarkWorkload(NexmarkQuery query, int events) {
    this.query = query;
    this.events = new NexmarkEvents(events);
  }

  /** For a query with windows, each topic ends with a sentinel that repeats its first event. */
  @Override
  public void fill(SourceTopics sources) {
    for (String source : query.sources) {
      String topic = topic(source);
      events(topic).forEach(event -> sources.send(topic, event.time(), event.key(), event.json()));
      if (query.statements.contains("EMIT FINAL")) {
        NexmarkEvents.Event first = events(topic).findFirst().orElseThrow();
        sources.send(topic, EventTime.SENTINEL, first.key(), first.json());
      }
    }
  }

  @Override
  public String script(String prefix, String output) {
    StringBuilder script = new StringBuilder();
    for (String source : query.sources) {
      String id = source.startsWith("TABLE") ? "id BIGINT PRIMARY KEY" : "id BIGINT KEY";
      String columns =
          switch (topic(source)) {
            case "persons" -> id + ", name STRING, email STRING, city STRING, state STRING";
            case "auctions" ->
                id + ", item STRING, seller BIGINT, category INT, reserve BIGINT, expires BIGINT";
            default -> "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING";
          };
      script.append(
          "CREATE %s (%s, date_time BIGINT, extra STRING) WITH (KAFKA_TOPIC='%s', FORMAT='JSON');"
              .formatted(source, columns, prefix + topic(source)));
    }
    return script + query.statements.replace("{output}", output);
  }

  @Override
  public List<Peer> peers() {
    return List.of(Peer.streams(query.toString()), Peer.flink(query.toString()));
  }

  @Override
  protected ExpectedRows model() {
    return new NexmarkModel(events).of(query);
  }

  private Stream<? extends NexmarkEvents.Event> events(String topic) {
    return switch (topic) {
      case "persons" -> events.persons();
      case "auctions" -> events.auctions();
      default -> events.bids();
    };
  }

  private static String topic(String source) {
    return source.substring(source.indexOf(' ') + 1);
  }
}
