package io.tenon.connect.core.version;

import io.tenon.connect.core.cdc.SourceEvent;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The versions of a partition's latest deletes, by a hash of their keys. The fields are stored by
 * name, as part of a {@link LogCursor}.
 */
final class RecentDeletes {
  private static final int MAX_KEYS = 16;

  private Map<Integer, BigInteger> versions = new LinkedHashMap<>();
  private BigInteger highestForgotten = SourceEvent.NONE;

  void add(int keyHash, BigInteger version) {
    BigInteger earlier = versions.remove(keyHash);
    versions.put(keyHash, earlier == null ? version : version.max(earlier));
    if (versions.size() > MAX_KEYS) {
      Iterator<BigInteger> oldest = versions.values().iterator();
      highestForgotten = highestForgotten.max(oldest.next());
      oldest.remove();
    }
  }

  /** A version that no delete of the key exceeds, even a delete that has been evicted. */
  BigInteger upperBound(int keyHash) {
    return versions.getOrDefault(keyHash, highestForgotten).max(highestForgotten);
  }
}
