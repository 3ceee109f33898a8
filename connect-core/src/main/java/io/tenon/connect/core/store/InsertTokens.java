package io.tenon.connect.core.store;

import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tokens of inserts. Each is a UUID of version 7, so any task can tell when it was made. */
public final class InsertTokens {
  private static final int VERSION = 7;
  private static final Pattern TIME =
      Pattern.compile("(\\p{XDigit}{8})-(\\p{XDigit}{4})-" + VERSION);

  private InsertTokens() {}

  public static String next(Clock clock) {
    UUID random = UUID.randomUUID();
    long high = clock.millis() << 16 | VERSION << 12 | (random.getMostSignificantBits() & 0xFFF);
    return new UUID(high, random.getLeastSignificantBits()).toString();
  }

  /** Zero for a token that does not tell. */
  public static Duration ageOf(String token, Clock clock) {
    Matcher time = TIME.matcher(token);
    return time.lookingAt()
        ? Duration.ofMillis(clock.millis() - Long.parseLong(time.group(1) + time.group(2), 16))
        : Duration.ZERO;
  }
}
