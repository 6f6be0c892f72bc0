# emptyhanded compare choosing.py --wordings wordings/empty.yaml   (once the tools are fixed)
- name: found-nothing
  empty: The lookup succeeded and found nothing.
- name: no-records
  empty: The lookup succeeded. There are no matching records.
- name: tell
  empty: The lookup succeeded and found nothing. Tell the user that there are none.
- name: may-tell
  empty: The lookup succeeded and found nothing. You may tell the user that there are none.
