package io.tenon.connect.benchmarks.script.nexmark;

import io.tenon.connect.benchmarks.script.EventTime;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events of an auction site. An event's fields are derived from its position, so any one kind
 * can be generated without the others.
 *
 * <p>Each round of 50 events has a person, 3 auctions and 46 bids. Half of the bids are for the hot
 * auction, and three quarters of the bids and of the auctions are by a hot person. The hot keys
 * move on with every hundredth id. The other events choose among the last 100 auctions and the last
 * 1,000 persons. An event refers only to earlier rounds, so a join finds the same rows in whatever
 * order it takes events of the same millisecond. The first events also refer to ids that never
 * come.
 */
final class NexmarkEvents {
  private static final int PER_SECOND = 10_000;
  private static final int ROUND = 50;
  private static final int AUCTIONS_IN_ROUND = 3;
  private static final int FIRST_ID = 1_000;
  private static final int HOT_SPAN = 100;
  private static final int ACTIVE_AUCTIONS = 100;
  private static final int ACTIVE_PERSONS = 1_000;

  /** An auction takes bids for a sixth of a second, so some close before their last bids come. */
  private static final int LONGEST_AUCTION_MILLIS = 333;

  private static final List<String> STATES = List.of("AZ", "CA", "ID", "NV", "OR", "WA");
  private static final List<String> CITIES =
      List.of("Ashland", "Clayton", "Fairview", "Madison", "Milton", "Newport", "Riverside");
  private static final List<String> CHANNELS = List.of("app", "mail", "search", "web");

  private final int rounds;

  /** A record of one of the three topics. */
  interface Event {
    long time();

    @Nullable String key();

    String json();
  }

  record Person(long id, String name, String city, String state, String extra, long time)
      implements Event {
    @Override
    public String key() {
      return Long.toString(id);
    }

    @Override
    public String json() {
      return ("{\"id\":" + id + ",\"name\":\"" + name + "\",\"email\":\"p" + id + "@example.com")
          + ("\",\"city\":\"" + city + "\",\"state\":\"" + state + "\"" + ending(time, extra));
    }
  }

  record Auction(
      long id, long seller, int category, long reserve, long expires, String extra, long time)
      implements Event {
    @Override
    public String key() {
      return Long.toString(id);
    }

    @Override
    public String json() {
      return ("{\"id\":" + id + ",\"item\":\"Item " + id + "\",\"seller\":" + seller)
          + (",\"category\":" + category + ",\"reserve\":" + reserve + ",\"expires\":" + expires)
          + ending(time, extra);
    }
  }

  record Bid(long auction, long bidder, long price, String channel, String extra, long time)
      implements Event {
    @Override
    public @Nullable String key() {
      return null;
    }

    @Override
    public String json() {
      return ("{\"auction\":" + auction + ",\"bidder\":" + bidder + ",\"price\":" + price)
          + (",\"channel\":\"" + channel + "\"" + ending(time, extra));
    }
  }

  NexmarkEvents(int events) {
    rounds = events / ROUND;
  }

  Stream<Person> persons() {
    return positions(0, 1).mapToObj(NexmarkEvents::person);
  }

  Stream<Auction> auctions() {
    return positions(1, AUCTIONS_IN_ROUND).mapToObj(NexmarkEvents::auction);
  }

  Stream<Bid> bids() {
    return positions(1 + AUCTIONS_IN_ROUND, ROUND - 1 - AUCTIONS_IN_ROUND)
        .mapToObj(NexmarkEvents::bid);
  }

  private LongStream positions(int firstInRound, int perRound) {
    return LongStream.range(0, (long) rounds * perRound)
        .map(n -> n / perRound * ROUND + firstInRound + n % perRound);
  }

  private static Person person(long position) {
    SplittableRandom random = new SplittableRandom(position);
    long id = FIRST_ID + position / ROUND;
    return new Person(
        id,
        "Person " + id,
        pick(CITIES, random),
        pick(STATES, random),
        padding(6, random),
        EventTime.of(position, PER_SECOND));
  }

  private static Auction auction(long position) {
    SplittableRandom random = new SplittableRandom(position);
    long round = position / ROUND;
    long time = EventTime.of(position, PER_SECOND);
    return new Auction(
        FIRST_ID + round * AUCTIONS_IN_ROUND + position % ROUND - 1,
        earlierId(round, ACTIVE_PERSONS, 75, random),
        10 + random.nextInt(5),
        price(random),
        time + 1 + random.nextInt(LONGEST_AUCTION_MILLIS),
        padding(12, random),
        time);
  }

  private static Bid bid(long position) {
    SplittableRandom random = new SplittableRandom(position);
    long round = position / ROUND;
    return new Bid(
        earlierId(round * AUCTIONS_IN_ROUND, ACTIVE_AUCTIONS, 50, random),
        earlierId(round, ACTIVE_PERSONS, 75, random),
        price(random),
        pick(CHANNELS, random),
        padding(1, random),
        EventTime.of(position, PER_SECOND));
  }

  /** Chooses the hot id or an active one, given how many ids the earlier rounds have made. */
  private static long earlierId(long made, int active, int hotPercent, SplittableRandom random) {
    long last = FIRST_ID + made - 1;
    return random.nextInt(100) < hotPercent
        ? last - last % HOT_SPAN
        : last - random.nextInt(active);
  }

  /** Prices run from 100 to 100,000,000, and each order of magnitude is equally likely. */
  private static long price(SplittableRandom random) {
    return Math.round(StrictMath.pow(10, random.nextDouble(2, 8)));
  }

  private static String pick(List<String> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns text that no query reads, with 16 characters in each block. */
  private static String padding(int blocks, SplittableRandom random) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < blocks; i++) {
      text.append(HexFormat.of().toHexDigits(random.nextLong()));
    }
    return text.toString();
  }

  private static String ending(long time, String extra) {
    return ",\"date_time\":" + time + ",\"extra\":\"" + extra + "\"}";
  }
}
