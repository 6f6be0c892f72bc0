"""Classes of words, in the notation of `patterns` and the spelling of `spelling`."""

CLASSES = {
    "NEGATION": "no not never cannot nothing none nobody neither nahi",
    "BE": "is are was were be been being am",
    "HAVE": "have has had having got",
    "SEEM": "seem+ appear+ look+",
    "SPEAKER": "i we me my our us mujhe mera meri mere maine hum hoon",
    "DETERMINER": "the a an your my our this that their its these those",
    # What an agent uses to get its data.
    "TOOL": """
        tool tools lookup lookups search searches query queries connector integration plugin
        function fetch retrieval backend upstream datasource
    """,
    # The parts of it that a good answer has no reason to mention.
    "PLUMBING": """
        tool lookup query connector integration backend upstream server service system database api
        endpoint site portal connection network request gateway feed tracker internet token
    """,
    "SYSTEM": """
        TOOL server servers service services system systems database databases db api apis endpoint
        site website portal platform connection connections network request requests gateway
        provider feed index source crm erp app application page dashboard sync link call calls
        attempt attempts check scan session host cluster engine tracker registry directory catalog
        catalogue inventory warehouse calendar mailbox storage software interface client proxy vpn
        internet archive repository gmail outlook slack jira github gitlab salesforce zendesk stripe
        notion confluence drive dropbox shopify hubspot workday datadog splunk postgres mysql redis
        elasticsearch snowflake bigquery s3 aws sharepoint quickbooks sap ledger register scanner
        checker map tracking feature module sheet spreadsheet indexer suvidha terminal bot ehr ldap
        webhook integration daemon socket pipeline screening verification store vault scheduler
    """,
    "CREDENTIAL": """
        token tokens credential credentials key access session login authentication authorization
        authorisation auth permission permissions certificate cert oauth signin
    """,
    "CHECK": """
        check+ access+ reach+ retrieve+ fetch+ load+ connect+ query+ search+ verify+ confirm+
        determine+ pull+ read+ open+ look+ run+ complete+ process+ obtain+ view+ list+ scan+ finish+
        perform+ execute+ contact+ communicate+ establish+ authenticate+ download+ sync+ review+
        inspect+ browse+ gather+ parse+ validate+ ascertain+ track+ screen+ consult+
    """,
    "TELL": """
        tell+ say+ know+ answer+ show+ give+ provide+ get+ see+ display+ report+ share+ total+
        calculate+ compute+ count+ vouch rule summarize summarise bring
    """,
    "FIND": "find+ found locate+ spot+ identify+ detect+ discover+ trace+ uncover+",
    "FAULT": """
        error errors exception timeout timeouts outage glitch glitches hiccup hiccups snag failure
        failures malfunction downtime disruption fault blip traceback truti
    """,
    "TROUBLE": "FAULT problem problems issue issues trouble difficulty difficulties dikkat",
    "FAIL": """
        fail+ crash+ errored erroring timedout broke died choke+ hung hang+ stall+ froze abort+
        malfunction+ glitched glitching bombed flake+ conked misbehave+ barfed borked tanked hiccup+
        deadlock+
    """,
    "DOWN": """
        down offline unavailable unreachable unresponsive inaccessible broken overloaded
        disconnected flaky unstable degraded misconfigured stuck frozen dead glitchy overwhelmed
        corrupted corrupt unreadable unsuccessful interrupted swamped upgraded updating rebooting
        restarting reindexing hidden wonky kaput spotty laggy sluggish disabled suspended paused
        cancelled canceled aborted killed incomplete rebuilding
    """,
    "REFUSE": """
        refuse+ reject+ deny+ block+ drop+ reset throttle+ revoke+ expire+ lapse+ terminate+ bounce+
        forbidden invalid severed
    """,
    "STATUS": "400 401 403 408 429 500 502 503 504 5xx 500s 502s 503s 504s",
    "RESULT": """
        result results match matches hit hits record records entry entries row rows item items data
        listing listings trace sign signs mention mentions evidence history information info
        document documents reference references activity
    """,
    "EXIST": """
        exist+ found listed recorded registered scheduled booked planned filed logged match+ appear+
        contain+ include+ mention+ present available placed made received sent submitted issued
        reported posted published stock+ carry+ assigned linked associated documented pending due
        outstanding overdue waiting file record records there arrived flagged
    """,
    "OTHER": """
        other others else more further additional extra remaining another besides except apart aside
        rest otherwise beyond aur alawa baaki sivay
    """,
    "NOW": "now currently moment temporarily presently abhi filhal",
    "SAY": """
        says said saying reads wrote writes replied mentioned noted asked asks told complains
        complained complaining commented texted explained joking joked likha kaha bola bataya bol
        kehte
    """,
    # These are speech only before "that".
    "REPORT": "mentions notes claims reports reported added adds confirms confirmed emailed",
    "HAI": "hai hain tha thi hoon hoga",
    "PAYA": "pa paya saka sakta",
    "GAYA": "gaya hua raha aaya",
    "FUNCTION": """
        BE HAVE DETERMINER SPEAKER NEGATION HAI GAYA PAYA you it he she they them him her his do
        does did will would can could should may might must of in on at to for from by with about as
        into over under up out off and or but so if than then there here what which who whom when
        where why how any some all anything anyone something please just also still yet very again
        once only too show list find get give tell check look search pull see know need want like
        let many much ka ki ke ko se mein par pe ne kya koi kuch bhi toh ye wo aap aapka kar karo ho
        liye batao dikhao dhoondo kitna kaun kab kahan ek aur ya
    """,
    "PAST": """
        been had made sent paid got wrote written came gave took bought ran went began EXIST logged
        signed opened used ordered visited called contacted created added saved uploaded happened
        occurred applied replied responded invoiced charged shipped started joined attended worked
    """,
    "COUNT": """
        a an one two three four five six several some numeral
    """,
    "INTERPRET": """
        assume conclude interpret treat read take infer mistake claim say tell rely know
    """,
    "CHOOSE": """
        help assist be do make think recommend come agree offer thank
    """,
}
