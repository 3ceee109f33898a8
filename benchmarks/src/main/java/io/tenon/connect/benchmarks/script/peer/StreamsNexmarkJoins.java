package io.tenon.connect.benchmarks.script.peer;

import io.tenon.connect.benchmarks.workload.JsonSerdes;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.WindowStore;

/**
 * The Nexmark queries that join, in the DSL of Kafka Streams. An event comes after the person and
 * the auction that it names, so it can be joined to their table, which is cheaper than a window.
 */
final class StreamsNexmarkJoins {
  record Resident(String name, String city, String state) {}

  record Offer(long id, long seller, int category) {}

  record LocalOffer(long auction, String name, String city, String state) {}

  record Terms(long category, long expires) {}

  record TimedBid(long auction, long price, long dateTime) {}

  /** A price, and the time or the category that goes with it. */
  record Priced(long price, long tag) {}

  record Sum(long count, long total) {}

  record Average(double average) {}

  record Name(String name) {}

  record Seller(long seller) {}

  record NewSeller(long windowStart, String name) {}

  private static final Set<String> STATES = Set.of("CA", "ID", "OR");
  private static final Serde<Priced> PRICED =
      PeerSerdes.packed(
          (priced, bytes) -> bytes.putLong(priced.price).putLong(priced.tag),
          bytes -> new Priced(bytes.getLong(), bytes.getLong()));
  private static final Serde<Sum> SUM =
      PeerSerdes.packed(
          (sum, bytes) -> bytes.putLong(sum.count).putLong(sum.total),
          bytes -> new Sum(bytes.getLong(), bytes.getLong()));

  private StreamsNexmarkJoins() {}

  /** Only the persons and the auctions that pass their filters are stored or shuffled. */
  static void localOffers(StreamsBuilder builder, PeerJob job) {
    KTable<String, Resident> residents =
        builder.stream(job.topic("persons"), PeerSerdes.json(Resident.class))
            .filter((id, person) -> STATES.contains(person.state))
            .toTable(Materialized.with(Serdes.String(), JsonSerdes.of(Resident.class)));
    builder.stream(job.topic("auctions"), PeerSerdes.json(Offer.class))
        .filter((id, offer) -> offer.category == 10)
        .map((id, offer) -> KeyValue.pair(Long.toString(offer.seller), offer.id))
        .join(
            residents,
            (Long auction, Resident seller) ->
                new LocalOffer(auction, seller.name, seller.city, seller.state),
            Joined.with(Serdes.String(), Serdes.Long(), null))
        .to(job.output(), Produced.with(Serdes.String(), JsonSerdes.of(LocalOffer.class)));
  }

  static void winningPrices(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("bids"), PeerSerdes.json(TimedBid.class))
        .map(
            (key, bid) ->
                KeyValue.pair(Long.toString(bid.auction), new Priced(bid.price, bid.dateTime)))
        .join(
            builder.table(job.topic("auctions"), PeerSerdes.json(Terms.class)),
            (Priced bid, Terms terms) ->
                bid.tag <= terms.expires ? new Priced(bid.price, terms.category) : null,
            Joined.with(Serdes.String(), PRICED, null))
        .filter((auction, bid) -> bid != null)
        .groupByKey(Grouped.with(Serdes.String(), PRICED))
        .reduce((best, bid) -> bid.price > best.price ? bid : best)
        .groupBy(
            (auction, best) -> KeyValue.pair(best.tag, best.price),
            Grouped.with(Serdes.Long(), Serdes.Long()))
        .aggregate(
            () -> new Sum(0, 0),
            (category, price, sum) -> new Sum(sum.count + 1, sum.total + price),
            (category, price, sum) -> new Sum(sum.count - 1, sum.total - price),
            Materialized.with(Serdes.Long(), SUM))
        .mapValues(sum -> new Average((double) sum.total / sum.count))
        .toStream()
        .to(job.output(), Produced.with(PeerSerdes.JSON_LONG, JsonSerdes.of(Average.class)));
  }

  static void newSellers(StreamsBuilder builder, PeerJob job) {
    KTable<Windowed<String>, Boolean> sellers =
        builder.stream(job.topic("auctions"), PeerSerdes.json(Seller.class))
            .map((id, auction) -> KeyValue.pair(Long.toString(auction.seller), true))
            .groupByKey(Grouped.with(Serdes.String(), Serdes.Boolean()))
            .windowedBy(PeerWindows.TUMBLING)
            .reduce((first, later) -> first, retained(Serdes.Boolean()));
    builder.stream(job.topic("persons"), PeerSerdes.json(Name.class))
        .mapValues(Name::name)
        .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
        .windowedBy(PeerWindows.TUMBLING)
        .reduce((former, latest) -> latest, retained(Serdes.String()))
        .join(sellers, (name, hasAuction) -> name)
        .mapValues((key, name) -> new NewSeller(key.window().start(), name))
        .toStream()
        .to(
            job.output(),
            Produced.with(
                PeerSerdes.timeWindowed(Serdes.String()), JsonSerdes.of(NewSeller.class)));
  }

  /**
   * The persons are read far ahead of the shuffled auctions. With the default retention, their
   * windows would be gone before the join looked for them.
   */
  private static <V> Materialized<String, V, WindowStore<Bytes, byte[]>> retained(Serde<V> values) {
    return Materialized.<String, V, WindowStore<Bytes, byte[]>>with(Serdes.String(), values)
        .withRetention(Duration.ofDays(1));
  }
}
