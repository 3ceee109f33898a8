package io.tenon.connect.benchmarks.script.peer;

import io.tenon.connect.benchmarks.script.peer.StreamsNexmarkJoins.TimedBid;
import io.tenon.connect.benchmarks.workload.JsonSerdes;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The Nexmark queries that read only bids, in the DSL of Kafka Streams. They send a window's
 * changes at each commit, and so are spared the buffer that would hold them until it closes.
 */
final class StreamsNexmarkAggregates {
  record AuctionId(long auction) {}

  record Heat(long hottest, long bids) {
    Heat max(Heat other) {
      return other.bids > bids || (other.bids == bids && other.hottest > hottest) ? other : this;
    }
  }

  record Bid(long price, long auction, long bidder) {
    Bid max(Bid other) {
      return other.price > price ? other : this;
    }
  }

  record Bidder(long bidder) {}

  record Session(long windowStart, long windowEnd, long bids) {}

  record AuctionDay(long auction, long epochDay) {}

  record Prices(long low, long middle, long high, long lowest, long highest, long total) {
    Prices add(long price) {
      return new Prices(
          low + (price < 10_000 ? 1 : 0),
          middle + (price >= 10_000 && price < 1_000_000 ? 1 : 0),
          high + (price >= 1_000_000 ? 1 : 0),
          Math.min(lowest, price),
          Math.max(highest, price),
          total + price);
    }

    Statistics statistics() {
      long bids = low + middle + high;
      return new Statistics(bids, low, middle, high, lowest, highest, (double) total / bids, total);
    }
  }

  record Statistics(
      long bids,
      long lowBids,
      long middleBids,
      long highBids,
      long lowest,
      long highest,
      double average,
      long total) {}

  private static final long DAY_MILLIS = 86_400_000;
  private static final Serde<Heat> HEAT =
      PeerSerdes.packed(
          (heat, bytes) -> bytes.putLong(heat.hottest).putLong(heat.bids),
          bytes -> new Heat(bytes.getLong(), bytes.getLong()));
  private static final Serde<Bid> BID =
      PeerSerdes.packed(
          (bid, bytes) -> bytes.putLong(bid.price).putLong(bid.auction).putLong(bid.bidder),
          bytes -> new Bid(bytes.getLong(), bytes.getLong(), bytes.getLong()));
  private static final Serde<AuctionDay> AUCTION_DAY =
      PeerSerdes.packed(
          (key, bytes) -> bytes.putLong(key.auction).putInt((int) key.epochDay),
          bytes -> new AuctionDay(bytes.getLong(), bytes.getInt()));
  private static final Serde<Prices> PRICES =
      PeerSerdes.packed(
          (prices, bytes) -> {
            bytes.putLong(prices.low).putLong(prices.middle).putLong(prices.high);
            bytes.putLong(prices.lowest).putLong(prices.highest).putLong(prices.total);
          },
          bytes ->
              new Prices(
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getLong()));

  private StreamsNexmarkAggregates() {}

  /** A count only grows, so the greatest of its changes is enough and nothing is retracted. */
  static void hottestAuctions(StreamsBuilder builder, PeerJob job) {
    grouped(builder, job, AuctionId.class, AuctionId::auction)
        .windowedBy(PeerWindows.HOPPING)
        .count()
        .toStream()
        .map((key, bids) -> KeyValue.pair(key.window().start(), new Heat(key.key(), bids)))
        .groupByKey(Grouped.with(Serdes.Long(), HEAT))
        .reduce(Heat::max)
        .toStream()
        .to(job.output(), Produced.with(PeerSerdes.JSON_LONG, JsonSerdes.of(Heat.class)));
  }

  /**
   * Every key is read as the same constant, so each task finds its own highest bids without a
   * shuffle, and only those are shuffled.
   */
  static void highestBids(StreamsBuilder builder, PeerJob job) {
    Serde<String> constant = Serdes.serdeFrom(Serdes.String().serializer(), (topic, key) -> "");
    builder.stream(job.topic("bids"), Consumed.with(constant, JsonSerdes.of(Bid.class)))
        .groupByKey(Grouped.with(Serdes.String(), BID))
        .windowedBy(PeerWindows.TUMBLING)
        .reduce(Bid::max)
        .toStream((key, bid) -> key.window().start())
        .groupByKey(Grouped.with(Serdes.Long(), BID))
        .reduce(Bid::max)
        .toStream()
        .to(job.output(), Produced.with(PeerSerdes.JSON_LONG, JsonSerdes.of(Bid.class)));
  }

  static void sessions(StreamsBuilder builder, PeerJob job) {
    grouped(builder, job, Bidder.class, Bidder::bidder)
        .windowedBy(PeerWindows.sessions(10))
        .count()
        .mapValues((key, bids) -> new Session(key.window().start(), key.window().end(), bids))
        .toStream()
        .to(
            job.output(),
            Produced.with(PeerSerdes.sessionWindowed(), JsonSerdes.of(Session.class)));
  }

  static void statistics(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("bids"), PeerSerdes.json(TimedBid.class))
        .map(
            (key, bid) ->
                KeyValue.pair(
                    new AuctionDay(bid.auction(), bid.dateTime() / DAY_MILLIS), bid.price()))
        .groupByKey(Grouped.with(AUCTION_DAY, Serdes.Long()))
        .aggregate(
            () -> new Prices(0, 0, 0, Long.MAX_VALUE, Long.MIN_VALUE, 0),
            (key, price, prices) -> prices.add(price),
            Materialized.with(AUCTION_DAY, PRICES))
        .mapValues(Prices::statistics)
        .toStream()
        .to(
            job.output(),
            Produced.with(JsonSerdes.of(AuctionDay.class), JsonSerdes.of(Statistics.class)));
  }

  /** Shuffles the bids by one field, with a value of one byte. */
  private static <T> KGroupedStream<Long, Boolean> grouped(
      StreamsBuilder builder, PeerJob job, Class<T> type, ToLongFunction<T> field) {
    return builder.stream(job.topic("bids"), PeerSerdes.json(type))
        .map((key, bid) -> KeyValue.pair(field.applyAsLong(bid), true))
        .groupByKey(Grouped.with(Serdes.Long(), Serdes.Boolean()));
  }
}
