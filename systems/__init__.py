"""What happens: functions over the store's arrays."""
