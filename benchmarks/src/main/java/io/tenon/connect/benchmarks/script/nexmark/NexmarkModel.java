package io.tenon.connect.benchmarks.script.nexmark;

import static java.util.stream.Collectors.averagingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.tenon.connect.benchmarks.script.EventTime;
import io.tenon.connect.benchmarks.script.ExpectedRows;
import io.tenon.connect.benchmarks.script.ExpectedRows.Rows;
import io.tenon.connect.benchmarks.script.nexmark.NexmarkEvents.Auction;
import io.tenon.connect.benchmarks.script.nexmark.NexmarkEvents.Bid;
import io.tenon.connect.benchmarks.script.nexmark.NexmarkEvents.Person;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Computes each query's result from the events in memory. */
final class NexmarkModel {
  private static final int WINDOW_MILLIS = 10_000;
  private static final long DAY_MILLIS = 86_400_000;

  private final NexmarkEvents events;

  /** An id in a window or on a day. */
  private record Group(long id, long period) {}

  NexmarkModel(NexmarkEvents events) {
    this.events = events;
  }

  ExpectedRows of(NexmarkQuery query) {
    return switch (query) {
      case Q3 -> ExpectedRows.stream("seller, auction, name, city, state", this::localOffers);
      case Q4 -> ExpectedRows.table("category, average", this::winningPrices);
      case Q5 -> ExpectedRows.table("window_start, hottest, bids", this::hottestAuctions);
      case Q7 -> ExpectedRows.table("window_start, price, auction, bidder", this::highestBids);
      case Q8 -> ExpectedRows.table("id, window_start, name", this::newSellers);
      case Q11 -> ExpectedRows.table("bidder, window_start, window_end, bids", this::sessions);
      case Q17 ->
          ExpectedRows.table(
              "auction, epoch_day, bids, low_bids, middle_bids, high_bids, lowest, highest,"
                  + " average, total",
              this::statistics);
    };
  }

  private void localOffers(Rows rows) {
    Set<String> states = Set.of("CA", "ID", "OR");
    Map<Long, Person> residents =
        events
            .persons()
            .filter(person -> states.contains(person.state()))
            .collect(toMap(Person::id, person -> person));
    for (Auction auction : each(events.auctions())) {
      Person seller = residents.get(auction.seller());
      if (seller != null && auction.category() == 10) {
        rows.add(seller.id(), auction.id(), seller.name(), seller.city(), seller.state());
      }
    }
  }

  private void winningPrices(Rows rows) {
    Map<Long, Auction> auctions = events.auctions().collect(toMap(Auction::id, auction -> auction));
    Map<Auction, Long> winning = new HashMap<>();
    for (Bid bid : each(events.bids())) {
      Auction auction = auctions.get(bid.auction());
      if (auction != null && bid.time() >= auction.time() && bid.time() <= auction.expires()) {
        winning.merge(auction, bid.price(), Math::max);
      }
    }
    winning.entrySet().stream()
        .collect(groupingBy(won -> won.getKey().category(), averagingLong(Map.Entry::getValue)))
        .forEach(rows::add);
  }

  private void hottestAuctions(Rows rows) {
    Map<Long, Map<Long, Long>> windows = new HashMap<>();
    for (Bid bid : each(events.bids())) {
      for (long start : EventTime.hoppingStarts(bid.time())) {
        windows
            .computeIfAbsent(start, first -> new HashMap<>())
            .merge(bid.auction(), 1L, Long::sum);
      }
    }
    Comparator<Map.Entry<Long, Long>> heat =
        Map.Entry.<Long, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey());
    windows.forEach(
        (start, counts) -> {
          Map.Entry<Long, Long> hottest = Collections.max(counts.entrySet(), heat);
          rows.add(start, hottest.getKey(), hottest.getValue());
        });
  }

  /** The highest prices are so far apart that no window of these events has a tie. */
  private void highestBids(Rows rows) {
    events
        .bids()
        .collect(
            toMap(
                bid -> windowStart(bid.time()),
                bid -> bid,
                BinaryOperator.maxBy(Comparator.comparingLong(Bid::price))))
        .forEach((start, bid) -> rows.add(start, bid.price(), bid.auction(), bid.bidder()));
  }

  private void newSellers(Rows rows) {
    Set<Group> sellers = new HashSet<>();
    for (Auction auction : each(events.auctions())) {
      sellers.add(new Group(auction.seller(), windowStart(auction.time())));
    }
    for (Person person : each(events.persons())) {
      if (sellers.contains(new Group(person.id(), windowStart(person.time())))) {
        rows.add(person.id(), windowStart(person.time()), person.name());
      }
    }
  }

  private void sessions(Rows rows) {
    BiConsumer<Long, LongSummaryStatistics> close =
        (bidder, times) -> rows.add(bidder, times.getMin(), times.getMax(), times.getCount());
    Map<Long, LongSummaryStatistics> open = new HashMap<>();
    for (Bid bid : each(events.bids())) {
      LongSummaryStatistics times = open.get(bid.bidder());
      if (times != null && bid.time() - times.getMax() > WINDOW_MILLIS) {
        close.accept(bid.bidder(), times);
        open.remove(bid.bidder());
      }
      open.computeIfAbsent(bid.bidder(), first -> new LongSummaryStatistics()).accept(bid.time());
    }
    open.forEach(close);
  }

  private void statistics(Rows rows) {
    Map<Group, LongStream.Builder> groups = new HashMap<>();
    for (Bid bid : each(events.bids())) {
      groups
          .computeIfAbsent(
              new Group(bid.auction(), bid.time() / DAY_MILLIS), first -> LongStream.builder())
          .add(bid.price());
    }
    groups.forEach(
        (group, gathered) -> {
          long[] prices = gathered.build().toArray();
          LongSummaryStatistics all = LongStream.of(prices).summaryStatistics();
          long low = LongStream.of(prices).filter(price -> price < 10_000).count();
          long high = LongStream.of(prices).filter(price -> price >= 1_000_000).count();
          rows.add(
              group.id,
              group.period,
              prices.length,
              low,
              prices.length - low - high,
              high,
              all.getMin(),
              all.getMax(),
              all.getAverage(),
              all.getSum());
        });
  }

  private static long windowStart(long time) {
    return time - time % WINDOW_MILLIS;
  }

  @SuppressWarnings("StreamToIterable") // Each is iterated once.
  private static <T> Iterable<T> each(Stream<T> events) {
    return events::iterator;
  }
}
