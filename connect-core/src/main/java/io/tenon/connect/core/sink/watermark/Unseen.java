package io.tenon.connect.core.sink.watermark;

/**
 * The first record of a partition that the task has consumed and its writer has not seen.
 *
 * @param readUpTo a capture time before which the writer has seen all the partition's records, or
 *     {@link Long#MIN_VALUE}
 */
public record Unseen(long offset, long readUpTo) {}
