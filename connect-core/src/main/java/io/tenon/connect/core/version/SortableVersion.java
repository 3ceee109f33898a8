package io.tenon.connect.core.version;

import io.tenon.connect.core.value.Numbers;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a coerced version of any column type into text that sorts as the versions do. */
public final class SortableVersion {
  /** Sorts before every version. */
  public static final String NONE = "";

  private static final String NUMBER = "n";
  private static final String TEXT = "t";
  private static final int SCALE = 9;
  private static final int MAX_TEXT = 255;

  /**
   * Adding this makes every number of up to 40 digits positive, and gives them all the same length.
   */
  private static final BigDecimal BIAS = new BigDecimal("2e40");

  private static final BigDecimal LIMIT = new BigDecimal("1e40");
  private static final Pattern ISO_TIME = Pattern.compile(TEXT + "\\d{4}-\\d\\d-\\d\\d.*");

  private SortableVersion() {}

  public static String of(@Nullable Object version) {
    if (version == null) {
      return NONE;
    }
    BigDecimal number = numberOf(version);
    if (number != null) {
      return number.abs().compareTo(LIMIT) >= 0
          ? NONE
          : NUMBER + number.add(BIAS).setScale(SCALE, RoundingMode.FLOOR).toPlainString();
    }
    String text =
        version instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : version.toString();
    return TEXT + text.substring(0, Math.min(text.length(), MAX_TEXT));
  }

  public static String max(String a, String b) {
    return a.compareTo(b) >= 0 ? a : b;
  }

  /**
   * Whether the database would also find {@code a} lower than {@code b}. The database compares text
   * by its collation, so text counts as lower only where the common collations agree.
   */
  public static boolean isLower(String a, String b) {
    if (a.isEmpty() || a.compareTo(b) >= 0 || a.charAt(0) != b.charAt(0)) {
      return false;
    }
    return a.startsWith(NUMBER)
        || (a.compareToIgnoreCase(b) < 0
            && (a.length() == b.length() || ISO_TIME.matcher(a).matches()));
  }

  private static @Nullable BigDecimal numberOf(Object version) {
    if (version instanceof Number number) {
      return Double.isFinite(number.doubleValue()) ? Numbers.toDecimal(number) : LIMIT;
    } else if (version instanceof Instant instant) {
      return seconds(instant.getEpochSecond(), instant.getNano());
    } else if (version instanceof OffsetDateTime time) {
      return numberOf(time.toInstant());
    } else if (version instanceof LocalDateTime time) {
      return numberOf(time.toInstant(ZoneOffset.UTC));
    } else if (version instanceof LocalDate date) {
      return numberOf(date.atStartOfDay());
    } else if (version instanceof LocalTime time) {
      return BigDecimal.valueOf(time.toNanoOfDay(), SCALE);
    }
    return version instanceof Duration time ? seconds(time.toSeconds(), time.toNanosPart()) : null;
  }

  private static BigDecimal seconds(long whole, int nanos) {
    return BigDecimal.valueOf(whole).add(BigDecimal.valueOf(nanos, SCALE));
  }
}
